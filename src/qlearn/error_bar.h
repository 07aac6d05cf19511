/*
 * Follows each Q-value's error through the recursion, in O(1) an update. The error has two parts:
 * the noise of Theorem 4.1, and what is left of the start Q^f. See docs/algorithm.md.
 */
#ifndef QREMAP_QLEARN_ERROR_BAR_H
#define QREMAP_QLEARN_ERROR_BAR_H

#include <float.h>
#include <math.h>

#include "qlearn/qlearn.h"

#define ERROR_BAR_QUANTILE 1.96
#define ERROR_BAR_MIN_VISITS 10
#define ERROR_BAR_MAX_START_WEIGHT 0.25

/* Values only approach Q*, so the distance seen so far tends to fall short. */
#define ERROR_BAR_REACH_MARGIN 2

/* The most by which a value that has barely moved is extrapolated. */
#define ERROR_BAR_MAX_EXTRAPOLATION 4

/* Relative to the value: small steps are lost in rounding before they reach Q* exactly. */
#define ERROR_BAR_ROUNDING 1e-9

/* A start weight below this becomes 0, before it turns denormal and slow. */
#define ERROR_BAR_LEAST_WEIGHT 1e-30

/* Unlike fmin and fmax, these compile to one instruction. NaN gives the limit. */
static inline double at_most(double value, double limit)
{
    return value < limit ? value : limit;
}

static inline double at_least(double value, double limit)
{
    return value > limit ? value : limit;
}

/* The estimate `old`, after a step towards `target` has moved it to q. */
static inline struct qlearn_estimate error_bar_step(const struct qlearn_estimate *old,
                                                    const struct qlearn_estimate *target,
                                                    double step, double q, double reset_value)
{
    /* Earlier errors may be fully correlated, so they add up. This step's noise is new. */
    double keep = fabs(1 - step);
    double carried = keep * old->deviation + step * target->deviation;
    double fresh = q - old->q;
    double variance = carried * carried + fresh * fresh;
    double deviation = variance < DBL_MAX ? sqrt(variance) : hypot(carried, fresh);

    double weight = at_most(keep * old->start_weight + step * target->start_weight, 1);
    double travelled = at_least(1 - weight, 1.0 / ERROR_BAR_MAX_EXTRAPOLATION);
    double reach =
        at_least(keep * old->reach + step * target->reach, fabs(q - reset_value) / travelled);
    return (struct qlearn_estimate){
        .q = q,
        .deviation = at_most(deviation, DBL_MAX),
        .start_weight = weight > ERROR_BAR_LEAST_WEIGHT ? weight : 0,
        .reach = at_most(reach, DBL_MAX),
    };
}

static inline double error_bar(const struct qlearn_estimate *estimate, uint64_t visits,
                               const struct qlearn_step_size *step_size)
{
    if (visits < ERROR_BAR_MIN_VISITS || estimate->start_weight > ERROR_BAR_MAX_START_WEIGHT)
        return INFINITY;
    /* The deviation rests on about 1 / step samples, so the quantile widens like Student's. */
    double quantile =
        ERROR_BAR_QUANTILE * (1 + qlearn_step_size(step_size, visits) + 2 / (double)visits);
    return quantile * estimate->deviation +
           ERROR_BAR_REACH_MARGIN * estimate->start_weight * estimate->reach +
           ERROR_BAR_ROUNDING * fabs(estimate->q);
}

#endif
