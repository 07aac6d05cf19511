#include "forecast/job.h"

#include <stdlib.h>
#include <string.h>

#include "forecast/drift.h"
#include "forecast/room.h"

enum { NAMING_REMAPS = 16 }; /* between lists of slow ranks, in case the job never closes */

static const double GREATEST_EXCESS = 5; /* as a factor, either way */
static const double GREATEST_FACTOR = 1000;
static const double SURPRISE_STEPS = 8;
static const double STANDING_OUT = 4; /* in variances, for one rank */

/* A rank's seconds over what its weights foretold. */
struct surprise {
    struct recent latest;
    double mean;
    double steps;
};

/* What the cycles so far have taught. */
struct knowledge {
    double memory[FORECAST_MEMORY];
    struct costs costs;
    struct room room;
    struct survey survey;
};

struct forecast_job {
    struct forecast_group group;
    struct forecast_kinds kinds;
    bool limited;

    /* Learning starts from `earlier` each time, so that no step teaches twice. */
    struct knowledge earlier, now;
    uint64_t remaps;
    bool weighted, was_weighted; /* the next remap, and the last */
    bool warned;

    /* An array of each, for this process's ranks. Only a job with kinds has the last three. */
    size_t ranks;
    struct drift_history *histories;
    struct rank_survey *surveys;
    struct rank_costs *costs;
    struct rank_room *rooms;
    struct surprise *surprises;
};

struct forecast_job *forecast_job_create(const struct forecast_group *group,
                                         const struct forecast_kinds *kinds,
                                         const double memory[FORECAST_MEMORY])
{
    struct forecast_job *job = calloc(1, sizeof *job);
    if (!job)
        return NULL;
    job->group = *group;
    job->kinds = *kinds;
    for (unsigned kind = 0; kind < kinds->count; kind++)
        job->kinds.most[kind] = bounded(kinds->most[kind]);
    job->limited = room_is_limited(&job->kinds);
    for (size_t slot = 0; slot < FORECAST_MEMORY; slot++)
        job->now.memory[slot] = isfinite(memory[slot]) ? memory[slot] : 0;
    job->now.costs = costs_recall(kinds, job->now.memory);
    job->earlier = job->now;
    return job;
}

void forecast_job_destroy(struct forecast_job *job)
{
    if (job)
        free(job->histories);
    free(job);
}

size_t forecast_job_rank_bytes(const struct forecast_kinds *kinds)
{
    size_t counted = sizeof(struct rank_costs) + sizeof(struct rank_room) + sizeof(struct surprise);
    return sizeof(struct drift_history) + sizeof(struct rank_survey) +
           (kinds->count > 0 ? counted : 0);
}

bool forecast_job_resize(struct forecast_job *job, size_t ranks)
{
    if (ranks == job->ranks)
        return true;
    free(job->histories);
    job->histories = ranks > 0 ? calloc(ranks, forecast_job_rank_bytes(&job->kinds)) : NULL;
    job->ranks = job->histories ? ranks : 0;
    if (job->histories)
        job->surveys = (struct rank_survey *)(job->histories + ranks);
    if (job->histories && job->kinds.count > 0) {
        job->costs = (struct rank_costs *)(job->surveys + ranks);
        job->rooms = (struct rank_room *)(job->costs + ranks);
        job->surprises = (struct surprise *)(job->rooms + ranks);
    }
    return job->ranks == ranks;
}

size_t forecast_job_ranks(const struct forecast_job *job)
{
    return job->ranks;
}

/* Steps */

static double ratio_of(double excess)
{
    return clamp(1 + excess, 1 / GREATEST_EXCESS, GREATEST_EXCESS);
}

static void note_surprise(struct forecast_job *job, size_t rank, const struct block *block)
{
    struct surprise *surprise = &job->surprises[rank];
    recent_add(&surprise->latest, ratio_of(model_excess(&job->earlier.costs.model, block)) /
                                      ratio_of(job->costs[rank].samples.previous_excess));
    surprise->steps = lesser(surprise->steps + 1, SURPRISE_STEPS);
    surprise->mean +=
        (recent_median(&surprise->latest) - surprise->mean) / greater(surprise->steps - 2, 1);
}

static void note_counts(struct forecast_job *job, size_t rank, double load, const double *counts,
                        double steps)
{
    unsigned kinds = job->kinds.count;
    struct block block = {.steps = steps, .seconds = bounded(load) / steps};
    bool complete = is_amount(load);
    for (unsigned kind = 0; kind < kinds; kind++) {
        complete &= is_amount(counts[kind]);
        block.counts[kind] =
            is_amount(counts[kind]) ? bounded(counts[kind]) : job->rooms[rank].counts[kind];
    }
    block.counts[kinds] = 1;
    if (job->limited)
        room_observe(&job->rooms[rank], &job->kinds, block.counts, steps);
    if (!complete)
        return;
    samples_add(&job->costs[rank].samples, &block);
    if (job->was_weighted && job->earlier.costs.ranks > 0)
        note_surprise(job, rank, &block);
}

void forecast_job_step(struct forecast_job *job, const double *loads, const double *counts,
                       uint64_t steps)
{
    for (size_t rank = 0; steps > 0 && rank < job->ranks; rank++) {
        double load = loads ? loads[rank] : -1;
        drift_observe(&job->histories[rank], load, steps);
        if (is_amount(load))
            survey_observe(&job->surveys[rank], bounded(load) / (double)steps);
        if (counts && job->kinds.count > 0)
            note_counts(job, rank, load, &counts[rank * job->kinds.count], (double)steps);
    }
}

void forecast_job_expect(struct forecast_job *job, const double *loads)
{
    for (size_t rank = 0; rank < job->ranks; rank++)
        drift_expect(&job->histories[rank], loads[rank]);
}

struct forecast_signs forecast_job_signs(const struct forecast_job *job, double steps_ahead)
{
    struct forecast_signs signs = {0};
    const struct costs *costs = &job->earlier.costs;
    double chance = costs->model.noise * (STANDING_OUT + 2 * log(greater(costs->ranks, 1)));
    for (size_t rank = 0; job->kinds.count > 0 && rank < job->ranks; rank++) {
        const struct surprise *surprise = &job->surprises[rank];
        if (job->limited &&
            room_is_crowded(&job->earlier.room, &job->rooms[rank], &job->kinds, steps_ahead))
            signs.crowded = 1;
        if (surprise->steps < 3) /* by when a fit sees the change too */
            continue;
        double least = surprise->mean / (1 + sqrt(chance / surprise->steps));
        signs.max_surprise = greater(signs.max_surprise, least);
        signs.sum_of_surprises += surprise->mean;
        signs.ranks++;
    }
    return signs;
}

double forecast_misweighted(const struct forecast_signs *signs)
{
    if (!(signs->sum_of_surprises > 0))
        return 0;
    return greater(signs->max_surprise * signs->ranks / signs->sum_of_surprises - 1, 0);
}

/* Remaps */

/* Counts show a rank's drift without the timers' noise. */
static void smooth_history(struct drift_history *history, const struct rank_costs *rank,
                           const struct cost_model *model)
{
    const struct samples *samples = &rank->samples;
    if (samples->count == 0 || history->has_coming_load)
        return;
    drift_clear_steps(history);
    for (unsigned i = 0; i < samples->count; i++) {
        const struct block *block = &samples->blocks[i];
        double load = model_seconds(model, block, samples->previous_excess);
        drift_observe(history, load * block->steps, (uint64_t)lesser(block->steps, 0x1p53));
    }
}

/*
 * All ranks wait for each reduction, so a cycle's sums share two. Only a fit that starts far off
 * repeats the first. A job without kinds leaves off the last members.
 */
struct first_sums {
    double drift[DRIFT_TOTALS];
    struct cost_sums costs;
};

struct second_sums {
    double drift[DRIFT_EVIDENCE];
    struct survey_sums survey;
    struct excess_sums excesses;
    struct fit cuts;
};

/* Returns whether the cycle had counts to fit. */
static bool fit_costs(struct forecast_job *job, struct first_sums *sums)
{
    struct costs *costs = &job->now.costs;
    bool counts = job->kinds.count > 0;
    enum fit_state state = FIT_UNSETTLED;
    for (unsigned round = 0; state == FIT_UNSETTLED; round++) {
        *sums = (struct first_sums){0};
        for (size_t rank = 0; rank < job->ranks; rank++) {
            if (counts)
                costs_add_rank(costs, &job->costs[rank], &sums->costs);
            if (costs->ranks > 0)
                smooth_history(&job->histories[rank], &job->costs[rank], &costs->model);
            drift_add_totals(&job->histories[rank], sums->drift);
        }
        group_sum(&job->group, sums, counts ? sizeof *sums : offsetof(struct first_sums, costs));
        state = counts ? costs_refit(costs, &job->earlier.costs, &sums->costs, round) : FIT_EMPTY;
    }
    return state == FIT_DONE;
}

static void review_cycle(struct forecast_job *job, struct first_sums *first,
                         struct second_sums *second)
{
    struct knowledge *now = &job->now;
    *now = job->earlier;
    bool fitted = fit_costs(job, first);
    *second = (struct second_sums){0};
    for (size_t rank = 0; rank < job->ranks; rank++) {
        drift_add_evidence(&job->histories[rank], first->drift, second->drift);
        survey_add_rank(&job->surveys[rank], &second->survey);
        if (!fitted)
            continue;
        costs_add_excess(&now->costs, &job->costs[rank], &second->excesses);
        survey_add_cut(&now->costs.model, &job->costs[rank].samples, job->was_weighted,
                       &second->cuts);
    }
    group_sum(&job->group, second,
              fitted ? sizeof *second : offsetof(struct second_sums, excesses));
    survey_loads(&now->survey, &second->survey);
    if (fitted) {
        costs_shrink_excesses(&now->costs, &second->excesses, job->costs, job->ranks);
        costs_remember(&now->costs, &job->kinds, now->memory);
        survey_costs(&now->survey, &now->costs, &second->cuts);
    }
    if (job->limited)
        room_review(&now->room, &job->group, &job->kinds, job->rooms, job->ranks);
}

static void name_slow_ranks(struct forecast_job *job)
{
    if (job->now.costs.ranks > 0)
        survey_slow_ranks(&job->now.survey.summary, &job->group, &job->now.costs, job->costs,
                          job->ranks);
}

/* A rank's items stand for all of its time but the overhead, however few they are. */
static double factor_for(const struct rank_costs *rank, const struct cost_model *model)
{
    if (rank->samples.count == 0)
        return ratio_of(rank->excess);
    const struct block *latest = &rank->samples.blocks[rank->samples.count - 1];
    double counted = dot(model->costs, latest->counts, model->terms - 1);
    double missed = model_seconds(model, latest, rank->excess) - model_seconds(model, latest, 0);
    return counted > 0 ? clamp(1 + missed / counted, 1 / GREATEST_EXCESS, GREATEST_FACTOR) : 1;
}

/* A kind of which no item has been seen is taken for the cheapest. */
static void fill_costs(const struct costs *costs, unsigned kinds, double *weights)
{
    double cheapest = INFINITY;
    for (unsigned kind = 0; kind < kinds; kind++)
        if (costs->model.costs[kind] > 0)
            cheapest = lesser(cheapest, costs->model.costs[kind]);
    for (unsigned kind = 0; kind < kinds; kind++)
        weights[kind] = costs->learned ? greater(costs->model.costs[kind], cheapest) : 1;
}

struct forecast_weights forecast_job_weights(struct forecast_job *job, bool aims, double *factors)
{
    struct knowledge *now = &job->now;
    struct first_sums first;
    struct second_sums second;
    review_cycle(job, &first, &second);
    job->weighted = true;
    struct forecast_weights weights = {.learned = job->kinds.count > 0 && now->costs.learned};
    fill_costs(&now->costs, job->kinds.count, weights.costs);
    for (size_t rank = 0; rank < job->ranks; rank++)
        factors[rank] = weights.learned ? factor_for(&job->costs[rank], &now->costs.model) : 1;
    if (aims && (weights.learned || job->kinds.count == 0))
        drift_aim(now->memory, first.drift, second.drift, job->histories, job->ranks,
                  weights.learned, factors);
    if (job->limited && weights.learned)
        room_keep(&now->room, &job->group, &job->kinds, job->rooms, job->ranks, now->costs.counts,
                  weights.costs, factors);
    if (now->room.exceeded && !job->warned)
        weights.warning = "a rank holds more than `most`, and remaps cannot prevent that";
    job->warned |= now->room.exceeded;
    return weights;
}

void forecast_job_remapped(struct forecast_job *job)
{
    if (job->kinds.count > 0 && !job->weighted)
        review_cycle(job, &(struct first_sums){0}, &(struct second_sums){0});
    if (++job->remaps % NAMING_REMAPS == 0)
        name_slow_ranks(job);
    job->earlier = job->now;
    if (job->remaps == 1) /* the first mapping says nothing about what remaps leave */
        job->earlier.survey = (struct survey){.summary = job->now.survey.summary};
    for (size_t rank = 0; rank < job->ranks; rank++) {
        drift_remapped(&job->histories[rank]);
        job->surveys[rank].steps = 0;
        if (job->kinds.count == 0)
            continue;
        job->costs[rank].samples = (struct samples){.previous_excess = job->costs[rank].excess};
        job->rooms[rank].steps = 0;
        job->surprises[rank] = (struct surprise){0};
    }
    job->was_weighted = job->weighted;
    job->weighted = false;
}

void forecast_job_finish(struct forecast_job *job)
{
    review_cycle(job, &(struct first_sums){0}, &(struct second_sums){0});
    name_slow_ranks(job);
    job->weighted = false;
}

void forecast_job_news(const struct forecast_job *job, double news[FORECAST_NEWS])
{
    struct forecast_news known = {.summary = job->now.survey.summary, .weighted = job->weighted};
    memcpy(known.memory, job->now.memory, sizeof known.memory);
    memcpy(news, &known, sizeof known);
}
