/* Splits the lost time by its cause, and estimates what each remedy would win back. */
#include "ctl/analysis/diagnosis.h"

#include <math.h>
#include <string.h>

#include "ctl/analysis/comparison.h"

enum {
    LATEST_JOBS = 5,
    FEWEST_CYCLES = 3, /* weights are trusted once a trend has lasted from one cycle to the next */
    SHORTEST_CYCLE = 4,
};

static const double WORTH_THE_WORK = 0.01; /* of the run time */

/* A job that was cut short says less than one that ended, and one under way less still. */
static const struct job *choose_latest(const struct job_list *list)
{
    const struct job *live = NULL, *vanished = NULL;
    for (size_t i = 0, ended = 0; i < list->count && ended < LATEST_JOBS; i++) {
        const struct job *job = &list->jobs[i];
        if (job->state == JOB_CLOSED)
            return job;
        if (job->state == JOB_VANISHED && ended++ == 0)
            vanished = job;
        if (job->state == JOB_LIVE && job->figures.steps > (live ? live->figures.steps : 0))
            live = job;
    }
    return vanished ? vanished : live;
}

/* What comparable jobs without remaps saved, if they were no slower than qremap's. Or NaN. */
static double saving_by_never(const struct job_list *list, const struct job_group *ours)
{
    double share = NAN;
    struct comparison comparison = comparison_make(list, ours->newest);
    for (size_t i = 0; i < comparison.row_count && ours->mean.remaps > 0; i++) {
        const struct comparison_row *row = &comparison.rows[i];
        const struct job *rival = row->group.newest;
        if (strcmp(rival->rule, "never") == 0 && !rival->own_rule &&
            strcmp(rival->setting, ours->newest->setting) == 0 &&
            (row->saving.verdict == SLOWER || row->saving.verdict == EQUAL))
            share = fmax(-row->saving.seconds / comparison.rows[0].time.mean, 0);
    }
    free(comparison.rows);
    return share;
}

/* Of the run time, for the mean rank. */
static double busy_share(const struct diagnosis *diagnosis)
{
    return 1 - diagnosis->imbalance - diagnosis->remapping - fmax(diagnosis->unexplained, 0);
}

/* The greatest of n normal deviates is on average less than sqrt(2 ln n). */
static double loss_to_noise(const struct diagnosis *diagnosis)
{
    const struct job_group *jobs = &diagnosis->jobs;
    double loss =
        busy_share(diagnosis) * jobs->mean.noise * sqrt(2 * log((double)jobs->newest->ranks));
    return loss > diagnosis->imbalance ? diagnosis->imbalance : loss;
}

/*
 * Seconds alone cannot tell why a remap leaves imbalance. With counts: if some weights make the
 * ranks' counts even, the partitioner reached its aim, and the aim was wrong. If none do, it could
 * not cut any finer. What no costs explain is a slow rank, or work that is not counted.
 */
static struct remedy remedy_for_residual(const struct job_group *jobs, double loss)
{
    const struct job_figures *mean = &jobs->mean;
    if (isnan(mean->uncut + mean->missed + mean->spread))
        return (struct remedy){REMEDY_COUNTS, loss / 2};
    bool weights = jobs->newest->weights, slow = jobs->newest->slow_count > 0;
    if (mean->missed > M_SQRT1_2 * mean->spread && !(weights && slow))
        return slow ? (struct remedy){REMEDY_FACTORS, loss}
                    : (struct remedy){REMEDY_MORE_KINDS, loss / 2};
    if (!weights && jobs->newest->few_ranks)
        return (struct remedy){REMEDY_COSTS_OR_OBJECTS, loss / 2};
    if (mean->uncut < mean->spread / 2)
        return (struct remedy){weights ? REMEDY_MORE_ROOM : REMEDY_LEARNED_COSTS,
                               loss * (1 - mean->uncut / mean->spread)};
    return (struct remedy){REMEDY_FINER_OBJECTS, loss / 2};
}

static void consider(struct remedy *best, struct remedy remedy)
{
    if (remedy.gain > fmax(best->gain, WORTH_THE_WORK))
        *best = remedy;
}

/* Drift is to blame, unless the first mapping was uneven enough and the counts tell why. */
static struct remedy remedy_without_remaps(const struct diagnosis *diagnosis, double loss)
{
    const struct job_group *jobs = &diagnosis->jobs;
    double most_at_first =
        busy_share(diagnosis) * jobs->mean.spread * sqrt((double)jobs->newest->ranks);
    struct remedy cause = remedy_for_residual(jobs, loss);
    if (most_at_first > loss / 2 && cause.kind != REMEDY_COUNTS)
        return cause;
    if (diagnosis->learned_futile)
        return (struct remedy){REMEDY_NO_REMAPPING, loss};
    return (struct remedy){diagnosis->jobs.newest->advised ? REMEDY_REMAPPING : REMEDY_TIMING,
                           loss};
}

/*
 * Where imbalance grows steadily, the product of growth and remapping does not depend on how often
 * one remaps, so the best timing loses twice its root. Halving the cost of a remap divides that
 * loss by sqrt(2). So does aiming each remap at the middle of the coming cycle, with weights.
 */
static struct remedy remedy_by_loads(const struct diagnosis *diagnosis)
{
    const struct job_group *jobs = &diagnosis->jobs;
    if (isnan(jobs->mean.residual_time))
        return (struct remedy){REMEDY_UNKNOWN, 0};
    double noise = fmax(diagnosis->noise, 0), standing = fmax(diagnosis->residual, noise);
    double growth = fmax(diagnosis->imbalance - standing, 0), remapping = diagnosis->remapping;
    double timed = growth + remapping, remaps = jobs->mean.remaps;
    struct remedy best = {REMEDY_NOTHING, 0};
    if (remaps == 0) {
        consider(&best, remedy_without_remaps(diagnosis, timed));
        return best;
    }
    consider(&best, remedy_for_residual(jobs, standing - noise));
    if (diagnosis->learned_futile || !isnan(diagnosis->saving_by_never)) {
        consider(&best, (struct remedy){REMEDY_NO_REMAPPING, (1 - M_SQRT1_2) * timed});
        return best;
    }
    bool weights_apply = !jobs->newest->weights && remaps >= FEWEST_CYCLES &&
                         jobs->mean.steps >= SHORTEST_CYCLE * remaps && growth >= remapping / 2 &&
                         !isnan(jobs->mean.imbalance_before);
    if (!jobs->newest->advised)
        consider(&best, (struct remedy){REMEDY_TIMING, timed - 2 * sqrt(growth * remapping)});
    consider(&best, (struct remedy){weights_apply ? REMEDY_WEIGHTS : REMEDY_CHEAPER_REMAP,
                                    (1 - M_SQRT1_2) * timed});
    return best;
}

/* A measured saving goes before any estimate, and so does finding out what the loads miss. */
static void choose_remedy(struct diagnosis *diagnosis)
{
    const struct job_group *jobs = &diagnosis->jobs;
    bool blind =
        jobs->estimated || (job_time_is_unexplained(&jobs->mean) &&
                            diagnosis->unexplained > diagnosis->imbalance + diagnosis->remapping);
    diagnosis->by_loads = remedy_by_loads(diagnosis);
    if (diagnosis->by_loads.kind == REMEDY_NO_REMAPPING)
        diagnosis->by_loads.gain = 0; /* qremap has already stopped */
    if (diagnosis->saving_by_never > WORTH_THE_WORK)
        diagnosis->remedy = (struct remedy){REMEDY_NO_REMAPPING, diagnosis->saving_by_never};
    else if (blind && !jobs->newest->legacy)
        diagnosis->remedy = (struct remedy){REMEDY_BUSY_SECONDS, 0};
    else
        diagnosis->remedy = diagnosis->by_loads;
}

struct diagnosis diagnosis_make(const struct job_list *list, bool learned_futile)
{
    const struct job *latest = choose_latest(list);
    if (!latest)
        return (struct diagnosis){0};
    /* After a comparison, the jobs under qremap are the ones that the user will go on running. */
    const struct job *advised = job_find_advised(list, latest);
    struct job_group jobs = job_group_of(list, latest, advised ? advised : latest, LATEST_JOBS);
    const struct job_figures *mean = &jobs.mean;
    struct diagnosis diagnosis = {
        .jobs = jobs,
        .imbalance = mean->imbalance_time / mean->run_time,
        .residual = mean->residual_part * mean->imbalance_time / mean->run_time,
        .remapping = mean->remap_time / mean->run_time,
        .unexplained = jobs.estimated ? NAN : mean->unexplained_time / mean->run_time,
        .learned_futile = learned_futile,
        .saving_by_never = saving_by_never(list, &jobs),
    };
    diagnosis.noise = loss_to_noise(&diagnosis);
    choose_remedy(&diagnosis);
    return diagnosis;
}
