/* From estimates to advice: the table decides, inside the limits. */
#include "advisor/decide.h"

static const char *const LIMIT_REASONS[] = {
    [TOO_SOON] = "limit: too little has been lost since the latest remap",
    [OVERDUE] = "limit: staying has lost more than a remap can cost",
    [TRIAL_DUE] = "limit: a trial, to see what a remap achieves",
    [MISWEIGHTED] = "limit: better weights are known"};

/* As of the middle of the steps that staying would commit the job to. */
static uint64_t state_at(const struct advisor_job *job, const struct expected_loss *expected,
                         const struct terms *terms)
{
    const struct cycle *cycle = &job->estimates.cycle;
    if (cycle->announced > 0)
        return advisor_state_announced(expected_excess(expected, cycle->announced));
    double steps_ahead = (terms->steps_to_next - 1) / 2 + job->delay + LOOKAHEAD;
    double ahead = usual_slope(&job->estimates.usual, cycle) * steps_ahead;
    return advisor_state_of(expected_excess(expected, cycle->smoothed + ahead),
                            expected_excess(expected, cycle->latest + ahead), cycle->streak);
}

/* Only the application's own word on the job's length can hold back a forced remap. */
static double steps_left(const struct advisor_job *job, bool forced)
{
    const double *memory = job->estimates.memory;
    double length = (double)job->options.steps, steps = (double)job->accounts.totals.steps;
    if (length == 0 && !forced && memory[MEMORY_JOB_STEPS] == memory[MEMORY_JOB_STEPS_BEFORE])
        length = memory[MEMORY_JOB_STEPS];
    return length >= steps ? greater(length - steps - job->delay, 0) : INFINITY;
}

/* Why not even a remap that is due should be made now, or NULL. */
static const char *reason_to_hold(const struct advisor_job *job, const struct terms *terms,
                                  enum limit limit)
{
    const struct estimates *estimates = &job->estimates;
    bool forced = limit > TOO_SOON;
    double imbalance = cycle_coming(&estimates->cycle);
    double cost = estimates_effective_cost(estimates, terms->cost);
    double gain = forced ? greater(imbalance, OUTLIER * estimates_unseen(estimates))
                         : (imbalance - estimates->expected.residual) / PAYBACK;
    if (job->futility.tolerated > 0 && limit != MISWEIGHTED)
        return "remaps have not paid in earlier jobs";
    if (positive(gain) * steps_left(job, forced) < limits_trust(estimates, cost, FIRST_DEADLINE))
        return "the job ends before a remap would pay";
    if (!asks_may_retry(&job->asks, estimates))
        return "the latest attempt came to nothing";
    return NULL;
}

static bool table_advises(struct advisor_job *job, const struct expected_loss *expected,
                          const struct terms *terms)
{
    uint64_t state = state_at(job, expected, terms);
    double *q = job->advice.q;
    if (!job->options.frozen && !job->asks.attempts.any)
        learning_reach(&job->learning, job->profile->table, state, expected);
    job->advice.state = state;
    for (uint32_t action = 0; action < ADVISOR_ACTIONS; action++)
        q[action] = qlearn_value(job->profile->table, state, action);
    return qlearn_best(job->profile->table, state, QLEARN_ALL_ACTIONS) != ADVISOR_STAY;
}

static bool explores(struct advisor_job *job, const struct expected_loss *expected,
                     const struct terms *terms)
{
    const struct cycle *cycle = &job->estimates.cycle;
    double excess = greater(expected_excess(expected, cycle->latest), CLEAR);
    return !job->options.frozen && !job->asks.attempts.any && !job->advice.remap &&
           cycle->announced == 0 && usual_is_known(&job->estimates.usual) &&
           learning_explores(&job->learning, job->profile->table,
                             excess * expected->margin * terms->steps_to_next,
                             estimates_effective_cost(&job->estimates, terms->cost));
}

static void decide_timing(struct advisor_job *job, const struct terms *terms)
{
    struct estimates *estimates = &job->estimates;
    const struct cycle *cycle = &estimates->cycle;
    double gain = cycle_coming(cycle) - lesser(estimates->expected.residual, cycle->trough);
    if (positive(gain) * terms->steps_to_cheaper < terms->cost - terms->cheaper_cost) {
        advise(job, false, "a cheaper remap is near");
        return;
    }
    /* An imbalance that will have lost a remap's cost by the next ask is always worth one. */
    struct expected_loss expected =
        job->asks.quote > 0 ? estimates_expected(estimates, terms->cost) : estimates->expected;
    expected.margin = lesser(expected.margin, terms->cost / terms->steps_to_next);
    bool advised = table_advises(job, &expected, terms);
    bool waits = advised && explores(job, &expected, terms);
    enum limit limit = limits_check(&job->limits, estimates, terms->cost, terms->steps_to_next);
    bool forced = limit > TOO_SOON;
    const char *hold = advised || forced ? reason_to_hold(job, terms, limit) : NULL;

    job->forced_by = forced && !hold && (!advised || waits) ? limit : WITHIN_LIMITS;
    if (!advised && !forced)
        advise(job, false, "staying is cheaper");
    else if (hold)
        advise(job, false, hold);
    else if (job->forced_by != WITHIN_LIMITS || limit == TOO_SOON)
        advise(job, forced, LIMIT_REASONS[limit]);
    else if (waits)
        advise(job, false, "exploring whether the imbalance passes");
    else
        advise(job, true, "a remap is cheaper");
}

/* A rule that was due at the step is still due when the application asks again. */
static void follow_rule(struct advisor_job *job, const struct advisor_ask *ask, bool was_due,
                        double cost)
{
    double step = job->estimates.sampler.typical_step;
    double imbalance = ask->has_loads ? sample_imbalance(ask->max, ask->mean)
                                      : greater(job->accounts.imbalance + job->hidden, 0);
    was_due = was_due && job->progress.checked == job->progress.steps;
    bool due =
        rule_due(&job->options.rule, &job->progress, imbalance * step, 1 + imbalance, cost * step);
    advise(job, due || was_due, "the rule that the job was opened with");
    job->forced_by = WITHIN_LIMITS;
}

/* `announced` is the imbalance to go by in place of the latest steps', or 0. */
static void consider(struct advisor_job *job, const struct advisor_ask *ask, double announced)
{
    struct estimates *estimates = &job->estimates;

    if (ask->has_cost && (estimates->cost.guess == 0 || ask->remap_cost < estimates->cost.guess))
        estimates->cost.guess = positive(ask->remap_cost);
    estimates->cycle.announced = announced;
    struct terms terms = asks_terms(&job->asks, estimates, ask, (double)job->accounts.totals.steps);
    bool was_due = job->advice.remap;
    decide_timing(job, &terms);

    if (job->options.rule.kind != RULE_NONE)
        follow_rule(job, ask, was_due, terms.cost);
}

static void consider_plan(struct advisor_job *job, const struct advisor_ask *ask, double announced)
{
    struct estimates *estimates = &job->estimates;
    double step = estimates->sampler.typical_step;
    double mean = ask->has_loads ? ask->mean : estimates->sampler.mean_load;
    double present = announced > 0 ? announced : cycle_coming(&estimates->cycle);
    double planned = sample_imbalance(ask->planned_max, mean);

    /* A plan with weights is uneven on purpose, and without loads there is nothing to compare. */
    bool comparable = !job->weighted && mean > 0;
    bool was_advised = job->advice.remap;
    if (was_advised) {
        asks_add_attempt(&job->asks, ask->planning_time);
    } else { /* the application plans by itself, so only the timing is open */
        double worth = positive(estimates->expected.residual + present - planned);
        consider(job, ask, comparable ? worth : announced);
    }
    if (!job->advice.remap || !comparable)
        return;

    /* A plan is kept for about as long as the present mapping has been. */
    bool any_gain_will_do = !was_advised || job->forced_by != WITHIN_LIMITS ||
                            job->options.rule.kind != RULE_NONE ||
                            usual_remaps_are_partial(&estimates->usual);
    double cost = ask->has_cost ? ask->remap_cost / step : cost_of_moving(&estimates->cost, step);
    if (planned >= present)
        advise(job, false, "the plan is no better than the present mapping");
    else if (!any_gain_will_do && (present - planned) * estimates->cycle.length <
                                      limits_trust(estimates, cost, FIRST_DEADLINE) / 2)
        advise(job, false, "the plan gains too little");
    else
        advise(job, true, "the plan is worth adopting");
}

/* With no step to go by, only coming loads that will lose a remap's cost are a reason for one. */
static void consider_without_steps(struct advisor_job *job, const struct advisor_ask *ask)
{
    double planned = ask->has_plan ? sample_imbalance(ask->planned_max, ask->mean) : 0;
    double gain = ask->has_loads ? sample_imbalance(ask->max, ask->mean) - planned : 0;
    struct remap_cost remembered = {.remembered = job->estimates.cost.remembered};
    bool remap = job->accounts.totals.remaps == 0 && job->options.rule.kind == RULE_NONE &&
                 job->futility.tolerated == 0 &&
                 gain * greater((double)ask->steps_to_next, 1) >= cost_of_moving(&remembered, 1);
    advise(job, remap, remap ? "the first mapping is uneven" : "no step has used this mapping yet");
}

void decide(struct advisor_job *job, const struct advisor_ask *ask)
{
    double hidden = job->estimates.has_loads ? greater(job->hidden, 0) : 0;
    double announced =
        ask->has_loads ? positive(sample_imbalance(ask->max, ask->mean) + hidden) : 0;
    if (job->crowded && job->options.rule.kind == RULE_NONE)
        advise(job, true, "a rank is running out of room");
    else if (job->progress.cycle_steps == 0)
        consider_without_steps(job, ask);
    else if (ask->has_plan)
        consider_plan(job, ask, announced);
    else
        consider(job, ask, announced);
}
