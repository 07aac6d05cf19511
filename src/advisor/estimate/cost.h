/* What a remap costs: remembered or guessed at first, then measured. */
#ifndef QREMAP_ADVISOR_ESTIMATE_COST_H
#define QREMAP_ADVISOR_ESTIMATE_COST_H

#include <stdbool.h>

#include "advisor/numbers.h"

struct remap_cost {
    double remembered; /* in typical steps, or 0 */
    double guess;      /* in seconds, as are the next two, or 0 */
    struct recent measured;
    double planning;       /* the mean for a remap, with the tries that came to nothing */
    double last_imbalance; /* that the latest remap met */
};

/* In typical steps, planning excluded. */
double cost_of_moving(const struct remap_cost *cost, double typical_step);

static inline bool cost_is_known(const struct remap_cost *cost)
{
    return cost->measured.count > 0 || cost->remembered > 0 || cost->guess > 0;
}

/* Whether the application's guess and the profile agree. */
bool cost_is_confirmed(const struct remap_cost *cost, double typical_step);

void cost_measure(struct remap_cost *cost, double *memory, double seconds, double planning,
                  double imbalance);

/* The share that does not grow with the imbalance, which is all that remapping less often saves. */
double cost_fixed_share(const double *memory);

#endif
