/* The expected loss: what the next cycle should lose in a step, its remap included. */
#ifndef QREMAP_ADVISOR_ESTIMATE_EXPECTED_H
#define QREMAP_ADVISOR_ESTIMATE_EXPECTED_H

#include "advisor/estimate/cycle.h"

/* It is residual + margin. Staying pays while the imbalance is below that. */
struct expected_loss {
    double residual; /* what no remap removes */
    double margin;
    double surprise; /* the log of this cycle's margin over the usual one */
};

/* How far an imbalance is above the expected loss, in margins. */
static inline double expected_excess(const struct expected_loss *expected, double imbalance)
{
    return (imbalance - expected->residual) / expected->margin - 1;
}

/* What cycles are usually like, in this run and in those that the profile recalls. */
struct usual_cycle {
    double recalled_cycles, recalled_margin;

    /* Averages over this run's cycles that a remap began. */
    double cycles;
    double length, loss, removable_loss, cost;

    /* Over both. */
    double margin; /* at a remap cost of one step */
    double residual;
    double slope;
    double partial; /* near 1 if remaps leave a share of what they meet, and not a fixed residual */

    double unusual_residual;       /* of the previous cycle, in margins */
    double left_share;             /* by the latest remaps */
    struct expected_loss forecast; /* for the present cycle, made as it began */
};

static inline bool usual_is_known(const struct usual_cycle *usual)
{
    return usual->cycles + usual->recalled_cycles > 0;
}

bool usual_remaps_are_partial(const struct usual_cycle *usual);

/* They leave as much as partial ones would, but have not shown that they are. */
bool usual_remaps_may_be_partial(const struct usual_cycle *usual);

/* Compares what the cycle lost with its forecast, and adds it to the averages. */
void usual_add_cycle(struct usual_cycle *usual, double *memory, const struct cycle *cycle,
                     const struct expected_loss *expected, double cost);

void usual_judge_remap(struct usual_cycle *usual, const struct cycle *before,
                       const struct cycle *after);

/* The share of a cycle's rise that the next remap takes away, by the lowest level after it. */
void usual_judge_efficacy(const struct usual_cycle *usual, double *memory,
                          const struct cycle *before, const struct cycle *after);
double usual_efficacy(const struct usual_cycle *usual, const double *memory);

/* `remapped` if a remap began the cycle. */
struct expected_loss expected_loss(const struct usual_cycle *usual, const double *memory,
                                   const struct cycle *cycle, bool remapped, bool has_loads,
                                   double cost);

#endif
