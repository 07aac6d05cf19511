/* What a remap costs: remembered or guessed at first, then measured. */
#ifndef QREMAP_ADVISOR_ESTIMATE_COST_H
#define QREMAP_ADVISOR_ESTIMATE_COST_H

#include <stdbool.h>

#include "advisor/estimate/numbers.h"

struct remap_cost {
    double remembered; /* in typical steps, or 0 */
    double guess;      /* in seconds, as are the next two, or 0 */
    double planning;   /* the mean for a remap, with the attempts that came to nothing */
    struct recent measured;
    struct recent met; /* the imbalance at those remaps, or the one that the profile recalls */
};

/* In typical steps, planning excluded. */
double cost_of_moving(const struct remap_cost *cost, double typical_step);

/* What each unit of imbalance adds to that. */
double cost_of_migration(const struct remap_cost *cost, const double *memory, double typical_step);

/* Whether the application's guess and the profile agree. */
bool cost_is_confirmed(const struct remap_cost *cost, double typical_step);

void cost_measure(struct remap_cost *cost, double *memory, double seconds, double planning,
                  double imbalance, double typical_step);

#endif
