/* Follows each Q-value's error through the recursion. docs/algorithm.md has the derivation. */
#ifndef QREMAP_QLEARN_ERROR_BAR_H
#define QREMAP_QLEARN_ERROR_BAR_H

#include <float.h>
#include <math.h>

#include "qlearn/qlearn.h"

#define ERROR_BAR_QUANTILE 1.96
#define ERROR_BAR_MIN_VISITS 10
#define ERROR_BAR_MAX_START_WEIGHT 0.5

static inline double at_most(double value, double limit)
{
    return value < limit ? value : limit;
}

/* The estimate `old` after a step towards `target` has moved it to q. */
static inline struct qlearn_estimate error_bar_step(const struct qlearn_estimate *old,
                                                    const struct qlearn_estimate *target,
                                                    double step, double q, double reset_value)
{
    double keep = fabs(1 - step);
    double carried = keep * old->deviation + step * target->deviation;
    double fresh = q - old->q;
    double deviation = sqrt(carried * carried + fresh * fresh);
    double moved = fabs(q - reset_value);
    return (struct qlearn_estimate){
        .q = q,
        .deviation = at_most(deviation, DBL_MAX),
        .start_weight = at_most(keep * old->start_weight + step * target->start_weight, 1),
        .reach = at_most(keep * old->reach + step * (moved > target->reach ? moved : target->reach),
                         DBL_MAX),
    };
}

static inline double error_bar(const struct qlearn_estimate *estimate, uint64_t visits)
{
    double weight = estimate->start_weight;
    if (visits < ERROR_BAR_MIN_VISITS || weight > ERROR_BAR_MAX_START_WEIGHT)
        return INFINITY;
    return ERROR_BAR_QUANTILE * estimate->deviation + estimate->reach * weight / (1 - weight);
}

#endif
