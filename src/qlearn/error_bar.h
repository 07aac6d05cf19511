/*
 * Follows each Q-value's error through the recursion, in O(1) an update. The error has two parts:
 * the noise of Theorem 4.1, and what is left of the start Q^f. The theorem's covariance needs the
 * transition probabilities, so the members of struct qlearn_estimate bound its diagonal instead.
 */
#ifndef QREMAP_QLEARN_ERROR_BAR_H
#define QREMAP_QLEARN_ERROR_BAR_H

#include <float.h>
#include <math.h>

#include "base/clamp.h"
#include "qlearn/qlearn.h"

#define ERROR_BAR_QUANTILE 1.96

/* When a bar is known. */
#define ERROR_BAR_MIN_VISITS 10
#define ERROR_BAR_MAX_START_WEIGHT 0.25
#define ERROR_BAR_MAX_DEVIATION 1e100 /* beyond this, squares may have overflowed */

/* The jitter looks back 8 times as far as the value does, over a quarter of all visits at most. */
#define ERROR_BAR_JITTER_MEMORY 8
#define ERROR_BAR_JITTER_WINDOWS 4

/* Values only approach Q*, so the distance seen so far tends to fall short. */
#define ERROR_BAR_DISTANCE_MARGIN 2

/* The most by which a value that has barely moved is extrapolated. */
#define ERROR_BAR_MAX_EXTRAPOLATION 4

/* Relative to the value: small steps are lost in rounding before they reach Q* exactly. */
#define ERROR_BAR_ROUNDING 1e-9

/* A start weight below this becomes 0, before it turns denormal and slow. */
#define ERROR_BAR_LEAST_WEIGHT 1e-30

/* What the actions of a state, not only the best one, say about the error of its minimum. */
struct candidates {
    double lowest;    /* of the values, each less its likely jitter */
    double runner_up; /* the second lowest */
    double distance;  /* the largest, since the best action may yet change */
};

#define NO_CANDIDATES ((struct candidates){INFINITY, INFINITY, 0})

static inline void candidates_add(struct candidates *candidates, double q,
                                  const struct qlearn_estimate *estimate)
{
    double low = q - ERROR_BAR_QUANTILE * estimate->jitter;
    candidates->runner_up = lesser(greater(low, candidates->lowest), candidates->runner_up);
    candidates->lowest = lesser(low, candidates->lowest);
    candidates->distance = greater(estimate->distance, candidates->distance);
}

/* Maximisation bias: the minimum q of close, noisy values is too low by about their overlap. */
static inline double candidates_bias(const struct candidates *candidates, double q)
{
    return greater(q - candidates->runner_up, 0) * (1 / ERROR_BAR_QUANTILE);
}

/* The estimate `old`, after a step towards `target` has moved it to q. */
static inline struct qlearn_estimate error_bar_step(const struct qlearn_estimate *old,
                                                    const struct qlearn_estimate *target, double q,
                                                    double step, uint64_t visits,
                                                    double reset_value)
{
    /* A long memory keeps rare costs in the jitter. */
    double rate = lesser(
        greater(step / ERROR_BAR_JITTER_MEMORY, ERROR_BAR_JITTER_WINDOWS / (double)visits), 1);
    double surprise = target->q - old->q;
    double own_variance = lesser(
        (1 - rate) * old->jitter * old->jitter + rate * step / 2 * surprise * surprise, DBL_MAX);

    /* Earlier errors may be fully correlated, so they add up. This step's noise is new. */
    double keep = fabs(1 - step);
    double carried = keep * old->deviation + step * target->deviation;
    double variance = lesser(carried * carried + 2 * step * own_variance, DBL_MAX);

    double weight = lesser(keep * old->start_weight + step * target->start_weight, 1);
    double travelled = greater(1 - weight, 1.0 / ERROR_BAR_MAX_EXTRAPOLATION);
    double distance =
        greater(keep * old->distance + step * target->distance, fabs(q - reset_value) / travelled);
    return (struct qlearn_estimate){
        .q = q,
        .deviation = sqrt(variance),
        .jitter = sqrt(own_variance),
        .start_weight = weight > ERROR_BAR_LEAST_WEIGHT ? weight : 0,
        .distance = lesser(distance, DBL_MAX),
    };
}

static inline double error_bar(const struct qlearn_estimate *estimate, uint64_t visits,
                               const struct qlearn_step_size *step_size)
{
    if (visits < ERROR_BAR_MIN_VISITS || estimate->start_weight > ERROR_BAR_MAX_START_WEIGHT ||
        estimate->deviation > ERROR_BAR_MAX_DEVIATION)
        return INFINITY;
    /* The deviation rests on about 1 / step samples, so the quantile widens like Student's. */
    double quantile =
        ERROR_BAR_QUANTILE * (1 + qlearn_step_size(step_size, visits) + 2 / (double)visits);
    return quantile * estimate->deviation +
           ERROR_BAR_DISTANCE_MARGIN * estimate->start_weight * estimate->distance +
           ERROR_BAR_ROUNDING * fabs(estimate->q);
}

#endif
