/* A median of the latest remaps, and a regression of their cost on the imbalance. */
#include "advisor/estimate/cost.h"

#include "advisor/memory.h"

static const double UNKNOWN_COST = 2; /* typical steps, as is the next */
static const double LEAST_COST = 1e-6;
static const double LARGEST_FIRST_RISE = 2;
static const double PLANNING_WEIGHT = 0.25;
static const double LEAST_FIXED_SHARE = 0.1;
static const double REGRESSION_PRIOR = 0.004; /* in squared relative changes */

double cost_of_moving(const struct remap_cost *cost, double typical_step)
{
    double steps = cost->measured.count > 0 ? recent_median(&cost->measured) / typical_step
                   : cost_is_confirmed(cost, typical_step) ? cost->guess / typical_step
                   : cost->remembered > 0                  ? cost->remembered
                   : cost->guess > 0                       ? cost->guess / typical_step
                                                           : UNKNOWN_COST;
    if (cost->measured.count == 1 && cost->remembered > 0) /* that one remap may have stalled */
        steps = lesser(steps, LARGEST_FIRST_RISE * cost->remembered);
    return clamp(steps, LEAST_COST, HUGE_AMOUNT);
}

bool cost_is_confirmed(const struct remap_cost *cost, double typical_step)
{
    double remembered = cost->remembered * typical_step;
    return cost->guess < 4 * remembered && remembered < 4 * cost->guess;
}

static double relative_change(double from, double to)
{
    return 2 * (to - from) / (fabs(to) + fabs(from) + TINY);
}

void cost_measure(struct remap_cost *cost, double *memory, double seconds, double planning,
                  double imbalance)
{
    if (cost->measured.count > 0)
        memory_regress(memory, MEMORY_MIGRATION, relative_change(cost->last_imbalance, imbalance),
                       relative_change(cost->measured.values[0], seconds));
    recent_add(&cost->measured, seconds);
    cost->planning += (planning - cost->planning) * (cost->planning > 0 ? PLANNING_WEIGHT : 1);
    cost->last_imbalance = imbalance;
}

/* The slope counts only as far as it explains the changes in cost, which may be noise. */
double cost_fixed_share(const double *memory)
{
    struct regression sums = memory_regression(memory, MEMORY_MIGRATION);
    double slope = greater(sums.xy, 0) / (sums.xx + REGRESSION_PRIOR);
    double explained = slope * sums.xy / (sums.yy + REGRESSION_PRIOR);
    return clamp(1 - slope * explained, LEAST_FIXED_SHARE, 1);
}
