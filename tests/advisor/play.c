/* Plays a run under a rule or under the advisor. */
#include <stdlib.h>
#include <string.h>

#include "application.h"
#include "gather/scored.h"

static const double OUTPUT_STEPS = 3;
static const double PLANNING_SHARE = 0.25; /* of a remap's cost */
static const double FREE = 1e-4;

struct mapping {
    float cancelled[RANKS];
    unsigned made; /* after this step */
};

struct play {
    const struct run *run;
    const struct traits *traits;
    unsigned step;
    struct mapping mapping, next;
    double imbalance; /* of the latest step */
    double lost;
};

/* The same for every policy that draws at this step. */
static double draw(const struct play *play, unsigned purpose)
{
    return random_uniform(&(struct random){play->run->seed * 7919 + play->step * 8ULL + purpose});
}

static double imbalance(const struct play *play, const struct mapping *mapping, unsigned step)
{
    const struct traits *traits = play->traits;

    const float *loads = play->run->loads[step];
    unsigned age = step - mapping->made;
    float max = 0;
    for (int rank = 0; rank < RANKS; rank++)
        max = loads[rank] - mapping->cancelled[rank] > max ? loads[rank] - mapping->cancelled[rank]
                                                           : max;
    double aging = traits->shape == DRIFT_ACCELERATING ? traits->drift * age * age / 40 : 0;
    return max + aging + (mapping->made > 0 && age > 0 && age <= traits->slow_steps ? 0.4 : 0);
}

static struct mapping make_mapping(const struct play *play)
{
    const struct traits *traits = play->traits;
    struct mapping mapping = {.made = play->step};

    const float *now = play->run->drift[play->step + traits->regrids];
    unsigned half = traits->aims ? (play->step - play->mapping.made) / 2 : 0;
    const float *earlier = play->run->drift[play->step + traits->regrids - half];
    for (int rank = 0; rank < RANKS; rank++)
        mapping.cancelled[rank] =
            2 * now[rank] - earlier[rank] -
            (float)traits->left_share * (now[rank] - play->mapping.cancelled[rank]);
    mapping.cancelled[1] += (float)(traits->mapping_error * log(1 - draw(play, 0)));
    mapping.cancelled[2] -= (float)(traits->mapping_bias * (1 - traits->left_share));
    return mapping;
}

static double quoted_cost(const struct play *play)
{
    const struct traits *traits = play->traits;
    return traits->cost *
           (traits->cheap_period && play->step % traits->cheap_period == 0 ? 0.1 : 1);
}

static double remap(struct play *play)
{
    const struct traits *traits = play->traits;
    double met = play->imbalance, cost = FREE;
    if (met >= traits->tolerance) {
        if (play->next.made == play->mapping.made) /* or the one before is still under way */
            play->next = make_mapping(play);
        if (play->step >= traits->free_until)
            cost = quoted_cost(play) * (1 + traits->migration * met) *
                   exp(traits->cost_noise * (2 * draw(play, 1) - 1)) *
                   (1 - PLANNING_SHARE * traits->plans);
    }
    play->lost += cost;
    return cost;
}

/* Returns the imbalance under the mapping that was worked out. */
static double plan(struct play *play)
{
    struct mapping mapping = make_mapping(play);
    play->lost += PLANNING_SHARE * play->traits->cost;
    mapping.made += play->traits->regrids;
    return imbalance(play, &mapping, mapping.made);
}

/* Returns the imbalance that the step waited for. */
static double advance(struct play *play)
{
    if (play->step++ >= play->next.made + play->traits->delay)
        play->mapping = play->next;
    play->imbalance = imbalance(play, &play->mapping, play->step);
    double now = fmax(play->imbalance - play->traits->absorbed, 0);
    play->lost += now * play->run->size[play->step];
    return now;
}

static bool can_remap(const struct play *play)
{
    unsigned period = play->traits->ask_period;
    return play->step < play->traits->steps && (period == 0 || play->step % period == 0);
}

double play_rule(const struct run *run, struct remap_rule rule)
{
    struct play play = {.run = run, .traits = run->traits};
    struct rule_progress progress = {0};
    while (play.step < play.traits->steps) {
        double now = advance(&play), size = run->size[play.step];
        rule_observe(&progress, 1, now * size);
        if (!can_remap(&play))
            continue;
        if (play.traits->regrids)
            now = imbalance(&play, &play.mapping, play.step + 1);
        bool plan_is_worse = play.traits->plans_unasked && plan(&play) >= now;
        if (!rule_due(&rule, &progress, now * size, 1 + now, quoted_cost(&play)) || plan_is_worse)
            continue;
        rule_restart_cycle(&progress);
        if (!play.traits->plans || plan(&play) < now || play.traits->aims)
            remap(&play);
    }
    return play.lost;
}

static struct advisor_report report_of(const struct play *play, double now)
{
    const struct traits *traits = play->traits;
    double mean = play->run->size[play->step] * traits->step_seconds;
    double error = play->run->timer_error[play->step];
    double stall = draw(play, 3) < traits->stall_rate ? 2 * draw(play, 4) : 0;
    bool writes = traits->output_period && play->step % traits->output_period == 0;
    struct advisor_report report = {
        .time = (mean * (1 + now + stall + play->run->overhead[play->step]) +
                 writes * OUTPUT_STEPS * traits->step_seconds) *
                error,
        .has_loads = traits->reports != REPORTS_TIMES,
        .max = mean * (traits->reports >= REPORTS_EVEN_COUNTS
                           ? 1.01
                           : 1 + play->imbalance + stall * (traits->reports == REPORTS_SECONDS)),
        .mean = mean,
        .cannot_remap = traits->regrids || traits->cheap_period || traits->plans_unasked};
    if (traits->bad_timer_period && play->step % traits->bad_timer_period < 10)
        report.max *= 1 + draw(play, 2);
    double unit = traits->reports == REPORTS_WORK || traits->reports == REPORTS_EVEN_COUNTS
                      ? 1000 / traits->step_seconds
                      : error;
    report.max *= unit;
    report.mean *= unit;
    return report;
}

static bool ask(const struct play *play, struct scored_job *job, double mean)
{
    const struct traits *traits = play->traits;
    struct advisor_ask ask = {.steps_to_next = traits->ask_period,
                              .has_cost = traits->cheap_period > 0,
                              .remap_cost = quoted_cost(play) * traits->step_seconds};
    if (traits->regrids && traits->reports <= REPORTS_WORK) {
        ask.has_loads = true;
        ask.mean = mean;
        ask.max = mean * (1 + imbalance(play, &play->mapping, play->step + 1));
    }
    return scored_ask(job, &ask);
}

static bool accepts_plan(struct play *play, struct scored_job *job, double mean)
{
    const struct traits *traits = play->traits;
    struct advisor_ask ask = {.has_plan = true,
                              .planned_max = mean * (1 + plan(play)),
                              .planning_time =
                                  PLANNING_SHARE * traits->cost * traits->step_seconds};
    return scored_ask(job, &ask);
}

static bool remaps(struct play *play, struct scored_job *job, const struct advisor_report *report,
                   bool advised)
{
    const struct traits *traits = play->traits;
    if (traits->plans_unasked)
        return accepts_plan(play, job, report->mean);
    if (!(report->cannot_remap ? ask(play, job, report->mean) : advised))
        return false;
    if (traits->aims)
        advisor_expect_weights(job->advisor);
    return !traits->plans || accepts_plan(play, job, report->mean);
}

double play_advisor(const struct run *run, struct advisor_profile *profile, bool frozen)
{
    const struct traits *traits = run->traits;
    bool counts = traits->reports == REPORTS_WORK || traits->reports == REPORTS_EVEN_COUNTS;
    struct advisor_options options = {.unit = counts ? ADVISOR_WORK : ADVISOR_SECONDS,
                                      .remap_cost =
                                          traits->guess * traits->cost * traits->step_seconds,
                                      .steps = traits->tells_length ? traits->steps : 0,
                                      .seed = run->exploration_seed,
                                      .frozen = frozen};
    struct advisor_job *advisor = advisor_job_create(profile, &options);
    if (!advisor)
        abort();
    struct scored_job job;
    scored_start(&job, advisor, traits->gathered > 0 ? NEIGHBOURS : LOCKSTEP);
    struct play play = {.run = run, .traits = traits};
    while (play.step < traits->steps) {
        struct advisor_report report = report_of(&play, advance(&play));
        bool advised = scored_step(&job, &report);
        if (can_remap(&play) && remaps(&play, &job, &report, advised))
            scored_remapped(&job, remap(&play) * traits->step_seconds);
    }
    scored_close(&job);
    return play.lost;
}
