/* The imbalance that only the step time shows: the rise of the unexplained time since a remap. */
#ifndef QREMAP_ADVISOR_ESTIMATE_SLOWDOWN_H
#define QREMAP_ADVISOR_ESTIMATE_SLOWDOWN_H

#include "advisor/estimate/sample.h"

/* All are in the unit of sample.unexplained. */
struct slowdown {
    struct noise noise;
    double overhead; /* its usual value */
    double trend;    /* of the baseline from one cycle to the next, per step */
    double leftover; /* the baseline's rise beyond that, which may be imbalance too */

    struct unexplained_time {
        struct recent values;
        double steps;
        double baseline; /* under the fresh mapping */
        double rise;     /* lately */
    } present, previous;
};

/* Returns the sample's hidden imbalance. */
double slowdown_observe(struct slowdown *slowdown, const double *memory,
                        const struct sample *sample, bool has_loads);

/* A rise below `least_rise` says less about what remaps undo. */
void slowdown_end_cycle(struct slowdown *slowdown, double *memory, double least_rise);

#endif
