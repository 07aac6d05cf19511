/* A deadline, a budget and a schedule of trials. None of these numbers is fitted. */
#include "advisor/limits.h"

#include "advisor/tuning.h"

/* The deadline, in remap costs lost above the residual. It closes in while it keeps helping. */
static const double LATEST = 4;
static const double LATEST_WHEN_NEEDED = 1;
static const double TIGHTENING = 1.5;

/* The budget. Each remap cost that a cycle loses earns one remap. */
static const double MOST_CREDIT = 3;
static const double CHARGE_FOR_A_RISE = 0.125; /* of a remap that Stop-At-Rise agrees with */

/* Trials, in remap costs of suspected loss. */
static const double FIRST_TRIAL_WHEN_TRAINED = 4;
static const double LATER_TRIAL = 16;
static const double TRIAL_AFTER_SUCCESS = 8;

enum { FRESH_REPORTS = 3 };

struct remap_limits limits_start(const struct estimates *estimates)
{
    bool trained = estimates->usual.recalled_cycles > 0;
    return (struct remap_limits){.credit = MOST_CREDIT,
                                 .trial_after = trained ? FIRST_TRIAL_WHEN_TRAINED : FIRST_TRIAL};
}

/* A lone spike counts for one remap cost at most, so that a wild timer forces nothing. */
static double counted_loss(double imbalance, double before, double length, double cost)
{
    return lesser(imbalance * length, greater(before, 0) * length + cost);
}

static void judge_forced_remap(struct remap_limits *limits, const struct estimates *estimates)
{
    struct limited_cycle *cycle = &limits->cycle;
    if (estimates_drop(estimates) * estimates->previous.length < cycle->forced_loss / 2)
        return;
    if (cycle->began_by == OVERDUE)
        limits->overdue_streak++;
    else
        limits->trial_after = TRIAL_AFTER_SUCCESS;
    cycle->forced_loss = 0;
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

static bool is_overdue(const struct remap_limits *limits, const struct estimates *estimates,
                       double cost)
{
    double deadline = greater(LATEST - TIGHTENING * limits->overdue_streak, LATEST_WHEN_NEEDED);
    return removable_loss(limits, estimates) >= deadline * cost;
}

static bool trial_is_due(const struct remap_limits *limits, const struct estimates *estimates,
                         double cost)
{
    const struct cycle *cycle = &estimates->cycle;
    double suspected = limits->cycle.suspected_loss;
    if (estimates->remaps == 0 && suspected >= MOST_LOST_UNTRIED)
        return true;

    /* While nothing is known of what a remap leaves, a steady imbalance is tried sooner. */
    bool unknown = estimates->made_progress || !usual_is_known(&estimates->usual);
    if (unknown && (estimates->made_progress || estimates->remaps == 0) && estimates->has_loads &&
        cycle->reports >= FRESH_REPORTS && limits->cycle.loss > 0) {
        double steadiness = clamp(cycle->lowest * cycle->length / limits->cycle.loss, 0, 1);
        suspected *= greater(STEADY_WEIGHT * pow(steadiness, 4), 1);
    }
    if (estimates->remaps == 0 && !unknown && !estimates_is_blind(estimates))
        return false;
    return suspected >= (estimates->made_progress ? 1 : limits->trial_after) * cost;
}

static double earned_credit(const struct remap_limits *limits, double cost)
{
    return limits->credit + clamp(limits->cycle.loss / cost, 0, 1);
}

enum limit limits_check(struct remap_limits *limits, const struct estimates *estimates, double cost)
{
    const struct cycle *cycle = &estimates->cycle;
    const double *latest = limits->cycle.imbalances;
    double lasting = greater(lesser(latest[0], latest[1]), cycle->announced);
    bool has_risen = (lasting - proven_residual(limits, estimates)) * cycle->length >= cost;
    limits->cycle.charge = has_risen ? CHARGE_FOR_A_RISE : 1;

    /* One report shows no rise, and step times need a few to give a baseline. */
    bool informed = cycle->reports >= (estimates->has_loads ? 2 : FRESH_REPORTS);
    if (informed && is_overdue(limits, estimates, cost))
        return OVERDUE;
    if (informed && trial_is_due(limits, estimates, cost))
        return TRIAL_DUE;
    if (!informed &&
        !(estimates->has_loads && (limits->cycle.loss >= cost || cycle->announced > 0)))
        return TOO_SOON;
    return earned_credit(limits, cost) < limits->cycle.charge ? TOO_SOON : WITHIN_LIMITS;
}

void limits_remapped(struct remap_limits *limits, const struct estimates *estimates,
                     enum limit forced_by)
{
    const struct limited_cycle *cycle = &limits->cycle;
    double credit = earned_credit(limits, estimates_cost(estimates)) - cycle->charge;
    double forced_loss = forced_by == OVERDUE     ? removable_loss(limits, estimates)
                         : forced_by == TRIAL_DUE ? cycle->suspected_loss
                                                  : 0;
    limits->credit = clamp(credit, 0, MOST_CREDIT);
    if (forced_by != OVERDUE || cycle->forced_loss > 0)
        limits->overdue_streak = 0;
    if (forced_by == TRIAL_DUE && !estimates->made_progress)
        limits->trial_after *= 2;
    if (estimates->remaps == 0)
        limits->trial_after = LATER_TRIAL;
    else
        recent_add(&limits->residuals, cycle->fresh);
    limits->cycle = (struct limited_cycle){.began_by = forced_by, .forced_loss = forced_loss};
}
