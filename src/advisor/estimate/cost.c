/* A median of the latest remaps, and a regression of their cost on the imbalance. */
#include "advisor/estimate/cost.h"

#include "advisor/memory.h"

bool cost_is_confirmed(const struct remap_cost *cost, double typical_step)
{
    double remembered = cost->remembered * typical_step;
    return cost->guess < OUTLIER * remembered && remembered < OUTLIER * cost->guess;
}

double cost_of_moving(const struct remap_cost *cost, double typical_step)
{
    double steps = cost->measured.count > 0 ? recent_median(&cost->measured) / typical_step
                   : cost_is_confirmed(cost, typical_step) ? cost->guess / typical_step
                   : cost->remembered > 0                  ? cost->remembered
                   : cost->guess > 0                       ? cost->guess / typical_step
                                                           : UNKNOWN_COST;
    if (cost->measured.count == 1 && cost->remembered > 0) /* that one remap may have stalled */
        steps = lesser(steps, 2 * cost->remembered);
    return positive(steps);
}

/* The slope counts only as far as it explains the changes in cost, which may be noise. */
double cost_of_migration(const struct remap_cost *cost, const double *memory, double typical_step)
{
    double slope =
        memory_slope(memory, MEMORY_MIGRATION, 0, SLIGHT) * memory_fit(memory, MEMORY_MIGRATION);
    double most = cost_of_moving(cost, typical_step) / positive(recent_median(&cost->met));
    return clamp(slope, 0, (1 - LEAST_FIXED_SHARE) * most);
}

/* Changes are relative to the imbalance, and no steeper than a cost with no fixed part allows. */
void cost_measure(struct remap_cost *cost, double *memory, double seconds, double planning,
                  double imbalance, double typical_step)
{
    double before = cost->met.values[0], scale = positive(before + imbalance) / 2;
    if (cost->measured.count == 0) {
        cost->met.count = 0;
    } else if (imbalance > 0) {
        double most = 2 * lesser(seconds, cost->measured.values[0]) *
                      greater(fabs(imbalance - before) / positive(lesser(before, imbalance)), 1);
        double change = clamp(seconds - cost->measured.values[0], -most, most) / typical_step;
        memory_regress(memory, MEMORY_MIGRATION, (imbalance - before) / scale, change / scale);
    }
    recent_add(&cost->measured, seconds);
    recent_add(&cost->met, imbalance);
    cost->planning += (planning - cost->planning) * (cost->planning > 0 ? LATEST_WEIGHT : 1);
}
