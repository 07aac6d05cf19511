/* A deadline, a budget and a schedule of trials. */
#include "advisor/limits.h"

void limits_observe(struct remap_limits *limits, const struct estimates *estimates, double length)
{
    const struct cycle *cycle = &estimates->cycle;
    if (estimates->remaps > 0 && cycle->reports == 1)
        recent_add(&limits->residuals, cycle->latest);
    limits->cycle.loss += cycle->credible * length;
    limits->cycle.lasting_loss += lesser(cycle->lasting, cycle->credible) * length;
}

double limits_trust(const struct estimates *estimates, double loss, double most)
{
    bool confirmed = cost_is_confirmed(&estimates->cost, estimates->sampler.typical_step);
    return estimates->remaps > 0 || confirmed ? loss : lesser(loss, most);
}

/* Until a remap has shown the residual, only noise is excused. */
static bool is_overdue(const struct remap_limits *limits, const struct estimates *estimates,
                       double cost, double steps_to_next)
{
    const struct cycle *cycle = &estimates->cycle;
    double excused = estimates->remaps > 0 && estimates->has_loads
                         ? EXCUSED * recent_median(&limits->residuals)
                         : NOISE_PEAK * estimates->noise.size;
    double coming = greater(cycle->lasting, cycle->announced) - excused;
    double loss =
        limits->cycle.lasting_loss - excused * cycle->length + coming * (steps_to_next - 1);
    return coming > 0 && loss >= limits_trust(estimates, DEADLINE * cost, FIRST_DEADLINE);
}

/* The latest remap removed some of what the one before had left, so another may too. */
static bool made_progress(const struct estimates *estimates)
{
    const struct cycle *before = &estimates->previous, *after = &estimates->cycle;
    double progress = before->trough - after->trough;
    return estimates->remaps > 0 && progress > 2 * (before->latest - before->trough) &&
           progress > CLEAR * before->latest && after->trough > LEAST_PARTIAL * before->latest;
}

/* An imbalance that the mapping has had all along, and that no remap is known to leave. */
static double standing_imbalance(const struct estimates *estimates)
{
    if (!estimates->has_loads)
        return estimates->remaps < 3 ? UNSEEN_IMBALANCE : 0;
    bool unproven =
        estimates->remaps == 0 ? !usual_is_known(&estimates->usual) : made_progress(estimates);
    return unproven ? estimates->cycle.trough - NOISE_PEAK * estimates->noise.size : 0;
}

static double suspected_loss(const struct remap_limits *limits, const struct estimates *estimates)
{
    return greater(limits->cycle.loss, estimates_unseen(estimates) * estimates->cycle.length);
}

static bool trial_is_due(const struct remap_limits *limits, const struct estimates *estimates,
                         double cost)
{
    double loss = suspected_loss(limits, estimates);
    if (estimates->cycle.reports < 3 || (loss < limits->next_trial && !made_progress(estimates)))
        return false;
    double first = limits_trust(estimates, greater(DEADLINE * cost, FIRST_TRIAL), FIRST_TRIAL);
    return standing_imbalance(estimates) * estimates->cycle.length >= STANDING_TRIAL * cost ||
           loss >= (estimates->remaps == 0 ? first : LATER_TRIAL * cost);
}

/*
 * In remaps. What no remap removes earns little. Moving the work is a loss of the cycle too, as far
 * as costs have been seen to vary.
 */
static double earnings(const struct remap_limits *limits, const struct estimates *estimates,
                       double cost)
{
    double spread = (limits->most_cost - limits->least_cost) / estimates->sampler.typical_step;
    double loss = suspected_loss(limits, estimates);
    double removable =
        loss - greater(recent_median(&limits->residuals), 0) * estimates->cycle.length;
    loss = greater(removable, CLEAR * loss) + limits->cycle.averted_loss +
           lesser(estimates_migration(estimates, estimates->cycle.smoothed), spread);
    return EARNINGS * clamp(loss / positive(cost), 0, 1);
}

enum limit limits_check(struct remap_limits *limits, const struct estimates *estimates, double cost,
                        double steps_to_next)
{
    const struct cycle *cycle = &estimates->cycle;
    limits->cycle.averted_loss = cycle->announced * steps_to_next;

    /* One report shows no rise, and step times need a few to give a baseline. */
    bool informed = cycle->reports >= (estimates->has_loads ? 2 : 3);
    bool urgent = estimates->has_loads && (limits->cycle.loss >= cost || cycle->announced > 0);
    if (limits->cycle.misweighted * cycle->length >= cost)
        return MISWEIGHTED;
    if (informed && is_overdue(limits, estimates, cost, steps_to_next))
        return OVERDUE;
    if (!(informed || urgent) || limits->debt + 1 - earnings(limits, estimates, cost) > CREDIT)
        return TOO_SOON;
    return trial_is_due(limits, estimates, cost) ? TRIAL_DUE : WITHIN_LIMITS;
}

void limits_remapped(struct remap_limits *limits, const struct estimates *estimates,
                     enum limit forced_by, double seconds)
{
    limits->least_cost = estimates->remaps > 0 ? lesser(limits->least_cost, seconds) : seconds;
    limits->most_cost = greater(limits->most_cost, seconds);
    double earned = earnings(limits, estimates, seconds / estimates->sampler.typical_step);
    limits->debt = clamp(limits->debt + 1 - earned, 0, CREDIT + 1);
    if (forced_by == TRIAL_DUE)
        limits->next_trial = TRIAL_BACKOFF * suspected_loss(limits, estimates);
    limits->cycle = (struct limited_cycle){0};
}
