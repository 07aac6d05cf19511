/* The expected loss: what the next cycle should lose in a step, its remap included. */
#ifndef QREMAP_ADVISOR_ESTIMATE_EXPECTED_H
#define QREMAP_ADVISOR_ESTIMATE_EXPECTED_H

#include "advisor/estimate/cycle.h"

/* It is residual + margin. Staying pays while the imbalance is below that. */
struct expected_loss {
    double residual; /* what no remap removes */
    double margin;
};

/* How far an imbalance is above the expected loss, in margins. */
static inline double expected_excess(const struct expected_loss *expected, double imbalance)
{
    return (imbalance - expected->residual) / expected->margin - 1;
}

/* Averages over the cycles that a remap began, in this job and those that the profile recalls. */
struct usual_cycle {
    double cycles;
    double length; /* of this job's alone */
    double margin; /* at a remap cost of one step: it grows with the root of the cost */
    double residual;
    double power;   /* of the age, with which the imbalance grows */
    double partial; /* near 1 if remaps leave a share of what they meet, and not a fixed residual */
    double left_share; /* by the latest remaps */
};

static inline bool usual_is_known(const struct usual_cycle *usual)
{
    return usual->cycles > 0;
}

static inline bool usual_remaps_are_partial(const struct usual_cycle *usual)
{
    return usual->partial > 0.5;
}

void usual_add_cycle(struct usual_cycle *usual, const struct cycle *cycle, double noise,
                     double cost);
void usual_judge_remap(struct usual_cycle *usual, const struct cycle *before,
                       const struct cycle *after);

/* Of the imbalance, per step. `cycle` serves while no other is known. */
double usual_slope(const struct usual_cycle *usual, const struct cycle *cycle);

/* `remapped` if a remap began the cycle. */
struct expected_loss expected_loss(const struct usual_cycle *usual, const struct cycle *cycle,
                                   bool remapped, double noise, double cost);

#endif
