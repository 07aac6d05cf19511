/* A deadline, a budget and a schedule of trials. */
#include "advisor/limits.h"

#include "advisor/tuning.h"

/*
 * The deadline, in remap costs lost above the residual. It halves while the remaps that it forces
 * keep helping, and doubles when one does not.
 */
static const double LATEST = 4;
static const double LATEST_WHEN_NEEDED = 1;
static const double LATEST_WHEN_FUTILE = 16;

/* The budget. Each remap cost that a cycle loses earns one remap. */
static const double MOST_CREDIT = 3;
static const double CHARGE_FOR_A_RISE = 0.25; /* of a remap after a rise that has lasted */

/* Trials, in remap costs of suspected loss. */
static const double LATER_TRIAL = 16;
static const double EARLIEST_LATER_TRIAL = 8;
static const double REPEAT_BACKOFF = 8;

enum { FRESH_REPORTS = 3 };

struct remap_limits limits_start(void)
{
    return (struct remap_limits){.deadline = LATEST,
                                 .credit = MOST_CREDIT,
                                 .trial_after = LATER_TRIAL,
                                 .best_fresh = INFINITY,
                                 .repeat_after = LATER_TRIAL};
}

/* A lone spike counts for one remap cost at most, so that a wild timer forces nothing. */
static double counted_loss(double imbalance, double before, double length, double cost)
{
    return lesser(imbalance * length, greater(before, 0) * length + cost);
}

static void judge_forced_remap(struct remap_limits *limits, const struct estimates *estimates)
{
    struct limited_cycle *cycle = &limits->cycle;
    double needed = cycle->forced_loss / 2 / estimates->previous.length;
    if (estimates_drop(estimates) < needed) {
        /* A steep rise that is gone may have passed by itself, but is too dear to wait longer for.
         */
        if (cycle->began_by == OVERDUE &&
            cycle->met - cycle->fresh >= greater(needed, estimates_cost(estimates)))
            limits->deadline = lesser(cycle->deadline_before, LATEST);
        return;
    }
    if (cycle->began_by == OVERDUE)
        limits->deadline = greater(cycle->deadline_before / 2, LATEST_WHEN_NEEDED);
    else
        limits->trial_after = greater(limits->trial_after / 4, EARLIEST_LATER_TRIAL);
    cycle->forced_loss = 0;
}

/* The imbalance that this run has seen a remap leave. */
static double proven_residual(const struct remap_limits *limits, const struct estimates *estimates)
{
    if (!estimates->has_loads)
        return estimates->cycle.early;
    if (estimates->remaps == 0) /* noise, as no mapping removes it */
        return greater(estimates->cycle.early - estimates->cycle.lowest, 0);
    if (limits->residuals.count < 2 || limits->cycle.began_by == OVERDUE)
        return limits->cycle.fresh;
    return recent_median(&limits->residuals);
}

static double removable_loss(const struct remap_limits *limits, const struct estimates *estimates)
{
    return limits->cycle.loss - proven_residual(limits, estimates) * estimates->cycle.length;
}

void limits_observe(struct remap_limits *limits, const struct estimates *estimates,
                    const struct sample *sample)
{
    struct limited_cycle *cycle = &limits->cycle;
    double cost = estimates_cost(estimates), length = sample->length;
    cycle->loss += counted_loss(sample->imbalance, cycle->imbalances[0], length, cost);
    cycle->suspected_loss += counted_loss(sample->suspected, cycle->suspected_level, length, cost);
    cycle->suspected_level = sample->suspected;
    cycle->imbalances[1] = cycle->imbalances[0];
    cycle->imbalances[0] = sample->imbalance;
    if (estimates->cycle.reports <= FRESH_REPORTS)
        cycle->fresh = cycle->loss / estimates->cycle.length;
    if (estimates->cycle.reports >= FRESH_REPORTS && cycle->forced_loss > 0)
        judge_forced_remap(limits, estimates);
}

static bool is_overdue(const struct remap_limits *limits, const struct estimates *estimates,
                       double coming_loss, double cost)
{
    return removable_loss(limits, estimates) + coming_loss >= limits->deadline * cost;
}

/* A second remap straight after one shows whether the balancer removes only a share in a call. */
static bool repeat_is_due(const struct remap_limits *limits, const struct estimates *estimates,
                          double cost)
{
    return estimates->cycle.reports == FRESH_REPORTS &&
           limits->leftover_loss >= limits->repeat_after * cost &&
           usual_remaps_may_be_partial(&estimates->usual);
}

/* A loss that neither grows nor varies comes from the mapping itself, so it counts for more. */
static double standing_loss(const struct remap_limits *limits, const struct cycle *cycle)
{
    double steadiness = clamp(cycle->lowest * cycle->length / positive(limits->cycle.loss), 0, 1);
    return cycle->reports < FRESH_REPORTS ? 0
                                          : STEADY_WEIGHT * pow(steadiness, 4) * limits->cycle.loss;
}

static bool first_trial_is_due(const struct remap_limits *limits, const struct estimates *estimates,
                               double suspected, double cost)
{
    bool confirmed = cost_is_confirmed(&estimates->cost, estimates->sampler.typical_step);
    if (suspected >= greater(MOST_LOST_UNTRIED, confirmed ? LATEST * cost : 0))
        return true;
    bool trained = usual_is_known(&estimates->usual);
    if (estimates_is_blind(estimates))
        return suspected >= (trained ? LATEST : 1) * cost;
    return !trained &&
           (suspected >= LATEST * cost || standing_loss(limits, &estimates->cycle) >= cost);
}

static bool trial_is_due(const struct remap_limits *limits, const struct estimates *estimates,
                         double cost)
{
    /* A loss that has passed, as in the slow steps after a remap, is no reason for another. */
    const struct cycle *cycle = &estimates->cycle;
    double suspected =
        lesser(limits->cycle.suspected_loss, 2 * limits->cycle.suspected_level * cycle->length);
    if (estimates->remaps == 0)
        return first_trial_is_due(limits, estimates, suspected, cost);
    if (estimates->slowdown.present.leftover * cycle->length >= cost)
        return true;
    if (estimates->made_progress)
        return greater(suspected, standing_loss(limits, cycle)) >= cost;
    return suspected >= limits->trial_after * cost || repeat_is_due(limits, estimates, cost);
}

/* In remaps. The residual earns only half, since no remap removes it. */
static double earnings(const struct remap_limits *limits, const struct estimates *estimates,
                       double cost)
{
    double loss = (greater(removable_loss(limits, estimates), 0) + limits->cycle.loss) / 2;
    return clamp((loss + limits->cycle.announced_loss) / positive(cost), 0, 1);
}

enum limit limits_check(struct remap_limits *limits, const struct estimates *estimates, double cost,
                        double steps_to_next)
{
    const struct cycle *cycle = &estimates->cycle;
    const double *latest = limits->cycle.imbalances;
    double lasting = greater(lesser(latest[0], latest[1]), cycle->announced);
    double rise = greater(lasting - proven_residual(limits, estimates), 0);
    bool has_risen = rise * greater(cycle->length, steps_to_next) >= cost / 2;
    limits->cycle.announced_loss = cycle->announced > 0 ? rise * steps_to_next : 0;
    limits->cycle.charge = has_risen ? CHARGE_FOR_A_RISE : 1;

    /* One report shows no rise, and step times need a few to give a baseline. */
    bool informed = cycle->reports >= (estimates->has_loads ? 2 : FRESH_REPORTS);
    if (informed && is_overdue(limits, estimates, rise * (steps_to_next - 1), cost))
        return OVERDUE;
    if (informed && trial_is_due(limits, estimates, cost))
        return TRIAL_DUE;
    if (!informed &&
        !(estimates->has_loads && (limits->cycle.loss >= cost || cycle->announced > 0)))
        return TOO_SOON;
    double credit =
        limits->credit + earnings(limits, estimates, greater(cost, limits->unforeseen_cost));
    return credit < limits->cycle.charge ? TOO_SOON : WITHIN_LIMITS;
}

void limits_remapped(struct remap_limits *limits, const struct estimates *estimates,
                     enum limit forced_by, double cost)
{
    const struct limited_cycle *cycle = &limits->cycle;
    /* Only a cost that was foreseen earns the discount. */
    bool foreseen = cost < 2 * estimates_cost(estimates);
    double credit =
        limits->credit + earnings(limits, estimates, cost) - (foreseen ? cycle->charge : 1);
    limits->unforeseen_cost = foreseen ? 0 : cost;
    double forced_loss = forced_by == OVERDUE     ? removable_loss(limits, estimates)
                         : forced_by == TRIAL_DUE ? cycle->suspected_loss
                                                  : 0;
    limits->credit = clamp(credit, -1, MOST_CREDIT);
    double deadline = limits->deadline;
    limits->deadline =
        clamp(forced_by == OVERDUE ? 2 * deadline : deadline, LATEST, LATEST_WHEN_FUTILE);
    if (repeat_is_due(limits, estimates, estimates_cost(estimates)))
        limits->repeat_after *= REPEAT_BACKOFF;
    else if (forced_by == TRIAL_DUE && estimates->remaps > 0 && !estimates->made_progress)
        limits->trial_after *= 2;
    if (usual_remaps_are_partial(
            &estimates->usual)) { /* should that be forgotten, ask again soon */
        limits->leftover_loss = 0;
        limits->repeat_after = EARLIEST_LATER_TRIAL;
    }
    limits->best_fresh = lesser(limits->best_fresh, cycle->fresh);
    limits->leftover_loss +=
        greater(estimates->cycle.fresh - 2 * limits->best_fresh, 0) * estimates->cycle.length;
    if (estimates->remaps > 0)
        recent_add(&limits->residuals, cycle->fresh);
    limits->cycle =
        (struct limited_cycle){.began_by = forced_by,
                               .forced_loss = forced_loss,
                               .deadline_before = deadline,
                               .met = lesser(cycle->imbalances[0], cycle->imbalances[1])};
}
