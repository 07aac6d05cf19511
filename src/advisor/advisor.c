/* One job's way from reports to advice: the table decides, inside the limits. */
#include "advisor/advisor.h"

#include <stdlib.h>
#include <string.h>

#include "advisor/chances.h"
#include "advisor/learning.h"
#include "advisor/limits.h"
#include "advisor/tuning.h"

static const double DELAY_WEIGHT = 0.25;
static const double LEAST_EXCESS = 0.1; /* in margins, so that no wait looks free */

struct advisor_job {
    struct advisor_profile *profile;
    struct advisor_options options;
    struct estimates estimates;
    struct remap_limits limits;
    struct chances chances;
    struct learning learning;
    struct rule_progress progress;
    struct accounts accounts;

    struct advisor_advice advice;
    enum limit forced_by;
    uint64_t advised_at; /* the step since which a remap has been advised, or 0 */
    bool weighted;
    bool warned;
    bool crowded;
    double misweighted, misweighted_loss;

    /* A remap that may have moved nothing, until the next step tells. */
    bool remap_in_doubt;
    double doubtful_cost;

    double frozen_memory[]; /* in place of the profile's */
};

struct advisor_job *advisor_job_create(struct advisor_profile *profile,
                                       const struct advisor_options *options)
{
    struct advisor_job *job = malloc(sizeof *job + (options->frozen ? sizeof profile->memory : 0));
    if (!job)
        return NULL;
    *job = (struct advisor_job){.profile = profile,
                                .options = *options,
                                .learning.random = {options->seed},
                                .advice.reason = "no step has been reported"};
    double *memory = options->frozen
                         ? memcpy(job->frozen_memory, profile->memory, sizeof profile->memory)
                         : profile->memory;
    job->estimates = estimates_start(memory, options->unit, options->remap_cost);
    job->limits = limits_start();
    return job;
}

static void advise(struct advisor_job *job, bool remap, const char *reason)
{
    job->advice.remap = remap;
    job->advice.reason = reason;
}

/* Cycles */

static void begin_cycle(struct advisor_job *job, double cost)
{
    struct estimates *estimates = &job->estimates;
    if (job->advised_at > 0) {
        double delay = (double)(job->accounts.totals.steps - job->advised_at);
        estimates->delay = lesser(estimates->delay + DELAY_WEIGHT * (delay - estimates->delay),
                                  estimates->cycle.steps);
    }
    if (!job->options.frozen)
        learning_end_cycle(&job->learning, job->profile->table);
    limits_remapped(&job->limits, estimates, job->forced_by,
                    cost / estimates->sampler.typical_step);
    estimates_remapped(estimates, cost, job->chances.tries.seconds);
    job->chances.tries = (struct tries){0};
    job->forced_by = WITHIN_LIMITS;
    job->advised_at = 0;
}

/* A balancer with a tolerance of its own returns at once, and then the cycle goes on. */
static void settle_doubtful_remap(struct advisor_job *job, const struct advisor_report *report)
{
    struct estimates trial = job->estimates;
    double before = trial.cycle.latest, best = lesser(trial.cycle.fresh, trial.expected.residual);
    if (estimates_read(&trial, report).imbalance > (before + best) / 2)
        chances_add_try(&job->chances, &job->estimates, job->doubtful_cost);
    else
        begin_cycle(job, job->doubtful_cost);
    job->remap_in_doubt = false;
}

/* False if the report is too short to change the advice. */
static bool observe(struct advisor_job *job, const struct advisor_report *report)
{
    struct estimates *estimates = &job->estimates;
    const struct cycle *cycle = &estimates->cycle;
    if (job->remap_in_doubt)
        settle_doubtful_remap(job, report);
    struct sample sample = estimates_read(estimates, report);
    accounts_add_steps(&job->accounts, &sample, cycle->trough);
    job->crowded = report->crowded;
    job->misweighted = lesser(report->misweighted, sample.imbalance);
    job->misweighted_loss += job->misweighted * sample.length;
    if (report->delay > 0)
        estimates->delay = (double)report->delay;
    rule_observe(&job->progress, (uint64_t)sample.steps,
                 sample.imbalance * sample.length * estimates->sampler.typical_step);
    if (!sample_gather(&estimates->sampler, &sample))
        return false;

    learning_observe(&job->learning, &sample);
    estimates_observe(estimates, &sample);
    limits_observe(&job->limits, estimates, &sample);
    chances_observe(&job->chances, estimates, &sample);
    if (cycle->reports == 2 && estimates->has_loads && usual_is_known(&estimates->usual) &&
        !usual_remaps_are_partial(&estimates->usual))
        learning_judge_remap(&job->learning, job->profile->table,
                             cycle->fresh - estimates->usual.residual);
    return true;
}

/* Decisions */

/* As of the middle of the steps that staying would commit the job to. */
static uint64_t state_at(const struct estimates *estimates, const struct expected_loss *expected,
                         const struct offer *offer)
{
    const struct cycle *cycle = &estimates->cycle;
    if (cycle->announced > 0)
        return advisor_state_announced(expected_excess(expected, cycle->announced));
    double ahead = estimates_slope(estimates) * ((offer->steps_to_next - 1) / 2 + LOOKAHEAD);
    return advisor_state_of(expected_excess(expected, cycle->smoothed + ahead),
                            expected_excess(expected, cycle->latest + ahead), cycle->streak);
}

/* Only the application's own word on the run's length can hold back a forced remap. */
static double steps_left(const struct advisor_job *job, bool forced)
{
    const double *memory = job->estimates.memory;
    double length = (double)job->options.steps, steps = (double)job->accounts.totals.steps;
    if (length == 0 && !forced && memory[MEMORY_RUN_STEPS] == memory[MEMORY_RUN_STEPS_BEFORE])
        length = memory[MEMORY_RUN_STEPS];
    return length >= steps ? length - steps : INFINITY;
}

/* A cost that this run has not measured cannot forbid the remap that would measure it. */
static double trusted_cost(const struct advisor_job *job, double cost, bool forced)
{
    return forced && job->estimates.remaps == 0 ? lesser(cost, MOST_LOST_UNTRIED) : cost;
}

/* Why not even a remap that is due should be made now, or NULL. */
static const char *reason_to_hold(const struct advisor_job *job, const struct offer *offer,
                                  double imbalance, bool forced)
{
    double gain = forced ? greater(imbalance, job->limits.cycle.suspected_level)
                         : imbalance - job->estimates.expected.residual;
    gain = greater(gain, TINY);
    if (gain * steps_left(job, forced) < trusted_cost(job, offer->cost, forced))
        return "the run ends before a remap would pay";
    if (!chances_may_retry(&job->chances, &job->estimates))
        return "the latest try came to nothing";
    return NULL;
}

static bool table_advises(struct advisor_job *job, const struct expected_loss *expected,
                          const struct offer *offer)
{
    uint64_t state = state_at(&job->estimates, expected, offer);
    double *q = job->advice.q;
    if (!job->options.frozen && !job->chances.tries.any)
        learning_reach(&job->learning, job->profile->table, state, expected);
    job->advice.state = state;
    for (uint32_t action = 0; action < ADVISOR_ACTIONS; action++)
        q[action] = qlearn_value(job->profile->table, state, action);
    return q[ADVISOR_REMAP] < q[ADVISOR_STAY];
}

static bool explores(struct advisor_job *job, const struct expected_loss *expected,
                     const struct offer *offer, double imbalance)
{
    double excess = greater(expected_excess(expected, imbalance), LEAST_EXCESS);
    return !job->options.frozen && !job->chances.tries.any && job->advised_at == 0 &&
           job->estimates.cycle.announced == 0 && cost_is_known(&job->estimates.cost) &&
           learning_explores(&job->learning, job->profile->table,
                             excess * expected->margin * offer->steps_to_next, offer->cost);
}

static void decide(struct advisor_job *job, const struct offer *offer)
{
    struct estimates *estimates = &job->estimates;
    const struct cycle *cycle = &estimates->cycle;
    double imbalance = cycle->announced > 0 ? cycle->announced : cycle->latest;
    if (job->crowded || (job->misweighted > 0 && job->misweighted_loss >= offer->cost)) {
        job->forced_by = WITHIN_LIMITS;
        advise(job, true,
               job->crowded ? "a rank is running out of room" : "better weights are known");
        return;
    }
    double gain = greater(imbalance - lesser(estimates->expected.residual, cycle->trough), TINY);
    if (gain * offer->steps_to_cheaper < offer->cost - offer->cheaper_cost) {
        advise(job, false, "a cheaper chance is near");
        return;
    }
    struct expected_loss expected =
        estimates_break_even(estimates, offer->cost, offer->steps_to_next);
    bool advised = table_advises(job, &expected, offer);
    bool waits = advised && explores(job, &expected, offer, imbalance);
    enum limit limit = limits_check(&job->limits, estimates, offer->cost, offer->steps_to_next);
    bool forced = limit == OVERDUE || limit == TRIAL_DUE;
    const char *hold = advised || forced ? reason_to_hold(job, offer, imbalance, forced) : NULL;

    job->forced_by = forced && !hold && (!advised || waits) ? limit : WITHIN_LIMITS;
    if (!advised && !forced)
        advise(job, false, "staying is cheaper");
    else if (hold)
        advise(job, false, hold);
    else if (job->forced_by == OVERDUE)
        advise(job, true, "limit: staying has lost more than a remap can cost");
    else if (job->forced_by == TRIAL_DUE)
        advise(job, true, "limit: a trial, to see what a remap achieves");
    else if (limit == TOO_SOON)
        advise(job, false, "limit: too little has been lost since the latest remap");
    else if (waits)
        advise(job, false, "exploring whether the imbalance passes");
    else
        advise(job, true, "a remap is cheaper");
}

/* A rule that was due at the step is still due when the application asks again. */
static void follow_rule(struct advisor_job *job, double imbalance, double cost)
{
    double step = job->estimates.sampler.typical_step;
    bool was_due = job->advice.remap && job->progress.checked == job->progress.steps;
    bool due =
        rule_due(&job->options.rule, &job->progress, imbalance * step, 1 + imbalance, cost * step);
    advise(job, due || was_due, "the rule that the job was opened with");
    job->forced_by = WITHIN_LIMITS;
}

/* `announced` is the imbalance to go by in place of the latest steps', or 0. */
static void consider(struct advisor_job *job, const struct advisor_chance *chance, double announced)
{
    struct estimates *estimates = &job->estimates;
    uint64_t step = job->accounts.totals.steps;
    if (chance->has_cost)
        estimates_quote(estimates, chance->remap_cost);
    estimates->cycle.announced = announced;
    struct offer offer = chances_offer(&job->chances, estimates, chance, (double)step);
    bool was_due = job->advice.remap;
    decide(job, &offer);

    if (job->options.rule.kind != RULE_NONE) {
        job->advice.remap = was_due;
        follow_rule(job,
                    chance->has_loads ? sample_imbalance(chance->max, chance->mean)
                                      : job->accounts.imbalance,
                    offer.cost);
    } else if (job->chances.tries.any) {
        job->advised_at = 0;
    } else if (job->advice.remap && job->advised_at == 0) {
        job->advised_at = step;
    }
}

static void consider_plan(struct advisor_job *job, const struct advisor_chance *chance,
                          double announced)
{
    struct estimates *estimates = &job->estimates;
    double step = estimates->sampler.typical_step;
    double mean = chance->has_loads ? chance->mean : estimates->sampler.mean_load;
    double present =
        announced > 0 ? announced : greater(estimates->cycle.latest, estimates->cycle.announced);
    double planned = sample_imbalance(chance->planned_max, mean);

    /* A plan with weights is uneven on purpose, and without loads there is nothing to compare. */
    bool comparable = !job->weighted && mean > 0;
    bool was_advised = job->advice.remap;
    if (was_advised) {
        chances_add_try(&job->chances, estimates, chance->planning_time);
    } else { /* the application plans by itself, so only the timing is open */
        double worth = positive(estimates->expected.residual + present - planned);
        consider(job, chance, comparable ? worth : announced);
    }
    if (!job->advice.remap || !comparable)
        return;

    bool any_gain_will_do =
        !was_advised || job->forced_by != WITHIN_LIMITS || job->options.rule.kind != RULE_NONE;
    double cost = chance->has_cost
                      ? chance->remap_cost / step
                      : trusted_cost(job, cost_of_moving(&estimates->cost, step), true);
    const char *refusal =
        planned >= present ? "the plan is no better than the present mapping"
        : any_gain_will_do ? NULL
                           : chances_refuse_plan(&job->chances, estimates, present, planned, cost);
    advise(job, !refusal, refusal ? refusal : "the plan is worth adopting");
}

/* With no step to go by, only coming loads that will lose a remap's cost are a reason for one. */
static void consider_without_steps(struct advisor_job *job, const struct advisor_chance *chance)
{
    double planned = chance->has_plan ? sample_imbalance(chance->planned_max, chance->mean) : 0;
    double gain = chance->has_loads ? sample_imbalance(chance->max, chance->mean) - planned : 0;
    struct remap_cost remembered = {.remembered = job->estimates.cost.remembered};
    bool remap = job->accounts.totals.remaps == 0 && job->options.rule.kind == RULE_NONE &&
                 gain * greater((double)chance->steps_to_next, 1) >= cost_of_moving(&remembered, 1);
    advise(job, remap, remap ? "the first mapping is uneven" : "no step has used this mapping yet");
}

/* Calls */

struct advisor_advice advisor_step(struct advisor_job *job, const struct advisor_report *report)
{
    bool is_news = observe(job, report);
    if (report->cannot_remap)
        advise(job, false, "no remap can follow this step");
    else if (is_news)
        consider(job, &(struct advisor_chance){0}, 0);
    else if (job->options.rule.kind != RULE_NONE)
        follow_rule(job, job->accounts.imbalance, estimates_cost(&job->estimates));
    else if (!job->advice.remap)
        advise(job, false, "this step is too short to tell");

    struct advisor_advice advice = job->advice;
    if (!job->warned && sampler_unit_is_wrong(&job->estimates.sampler)) {
        advice.warning = "the loads far exceed the step's time, so they cannot be seconds; they "
                         "are read as units of work";
        job->warned = true;
    }
    return advice;
}

struct advisor_advice advisor_ask(struct advisor_job *job, const struct advisor_chance *chance)
{
    job->accounts.totals.remap_time += lesser(chance->planning_time, HUGE_AMOUNT);
    double announced = chance->has_loads ? estimates_coming(&job->estimates, chance) : 0;
    if (job->estimates.cycle.reports == 0 || job->remap_in_doubt)
        consider_without_steps(job, chance);
    else if (chance->has_plan)
        consider_plan(job, chance, announced);
    else
        consider(job, chance, announced);
    return job->advice;
}

void advisor_expect_weights(struct advisor_job *job)
{
    job->weighted = true;
}

void advisor_remapped(struct advisor_job *job, double cost)
{
    cost = lesser(cost, HUGE_AMOUNT);
    if (job->estimates.cycle.reports > 0) { /* with no step since the last, it teaches nothing */
        job->remap_in_doubt = chances_is_suspiciously_cheap(&job->chances, &job->estimates, cost,
                                                            job->forced_by != WITHIN_LIMITS);
        job->doubtful_cost = cost;
        if (!job->remap_in_doubt)
            begin_cycle(job, cost);
    }
    accounts_add_remap(&job->accounts, cost, job->weighted);
    rule_restart_cycle(&job->progress);
    job->weighted = job->crowded = false;
    job->misweighted = job->misweighted_loss = 0;
    advise(job, false, "just remapped");
}

void advisor_job_destroy(struct advisor_job *job)
{
    if (job && job->accounts.totals.steps > 0) {
        double *memory = job->estimates.memory;
        if (!job->options.frozen)
            learning_end_cycle(&job->learning, job->profile->table);
        estimates_finish(&job->estimates);
        memory[MEMORY_RUN_STEPS_BEFORE] = memory[MEMORY_RUN_STEPS];
        memory[MEMORY_RUN_STEPS] = (double)job->accounts.totals.steps;
    }
    free(job);
}

struct advisor_advice advisor_query(const struct advisor_job *job)
{
    return job->advice;
}

struct advisor_summary advisor_summary(const struct advisor_job *job)
{
    return accounts_summary(&job->accounts);
}
