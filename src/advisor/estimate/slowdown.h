/* The imbalance that only the step time shows: the rise of the unexplained time since a remap. */
#ifndef QREMAP_ADVISOR_ESTIMATE_SLOWDOWN_H
#define QREMAP_ADVISOR_ESTIMATE_SLOWDOWN_H

#include "advisor/estimate/sample.h"

struct slowdown {
    struct noise noise;
    double overhead, reports;
    double trend; /* of the baseline from one cycle to the next, per step */

    struct unexplained_time {
        struct recent values;
        double steps;
        double baseline; /* under the fresh mapping */
        double rise;     /* lately, beyond the trend */
    } present, previous;
};

/* Returns the sample's hidden imbalance. */
double slowdown_observe(struct slowdown *slowdown, double *memory, const struct sample *sample,
                        bool has_loads);
void slowdown_remapped(struct slowdown *slowdown, double *memory, double least_rise);

#endif
