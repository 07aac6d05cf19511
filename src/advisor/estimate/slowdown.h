/*
 * The imbalance that shows only in the step time: how much slower steps have become since the
 * latest remap than their loads explain. Remaps tell how much of that is growth of the work.
 */
#ifndef QREMAP_ADVISOR_ESTIMATE_SLOWDOWN_H
#define QREMAP_ADVISOR_ESTIMATE_SLOWDOWN_H

#include "advisor/estimate/sample.h"

/* One cycle's values of sample.unexplained. */
struct unexplained_time {
    struct recent values;
    double steps;
    double baseline; /* under the fresh mapping */
    double level;    /* lately */
    double lowest;
    double fresh_imbalance; /* by the loads */
    double leftover;        /* of the baseline over the previous one, as an imbalance, or 0 */
};

struct slowdown {
    double growth_share; /* of a rise, which a remap does not undo */
    double noise;        /* the mean change from one report to the next, as an imbalance */
    double reports;
    double decline; /* of the baseline as work shrinks, as an imbalance per step */
    uint64_t remaps;

    struct unexplained_time present, previous;
    double rise;         /* lately, as an imbalance */
    double drop;         /* that the latest remap achieved, as an imbalance */
    double share_before; /* growth_share at that remap */
    bool remap_is_evidence;
};

/* The rise as an imbalance, growth included. Beside loads, only what stands out of the noise. */
double slowdown_observe(struct slowdown *slowdown, const struct sample *sample, bool has_loads);

/* `mattered` if the rise was large enough to be worth a remap. */
void slowdown_remapped(struct slowdown *slowdown, bool mattered);

#endif
