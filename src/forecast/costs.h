/* Fits each kind's cost to the ranks' seconds, and finds what the costs miss on each rank. */
#ifndef QREMAP_FORECAST_COSTS_H
#define QREMAP_FORECAST_COSTS_H

#include "forecast/memory.h"
#include "forecast/samples.h"

/* Start it at zero. An excess is the share by which a rank's seconds exceed its counts' cost. */
struct rank_costs {
    struct samples samples;
    double excess; /* as of the latest fit, without what could be noise */
    double score;  /* its square before that, over what noise would give */
};

struct costs {
    bool learned;
    struct cost_model model; /* a kind of which no item has been seen costs 0 */
    double errors[FIT_TERMS];
    double counts[FIT_TERMS]; /* of the mean rank */
    struct fit evidence;
    double scatter;  /* the robust variance of the ranks' excesses */
    double ranks;    /* that gave samples to the latest fit */
    double missed;   /* the root mean square of their excesses */
    double unsteady; /* how far an excess typically moves from one cycle to the next */
};

struct costs costs_recall(const struct forecast_kinds *kinds, const double memory[FORECAST_MEMORY]);
void costs_remember(const struct costs *costs, const struct forecast_kinds *kinds,
                    double memory[FORECAST_MEMORY]);

/* Each has a scatter of its own. A slow rank spoils only the second. */
enum { WITHIN_RANKS, BETWEEN_RANKS, COMPARISONS };

/* Sums over the ranks. Start them at zero. */
struct cost_sums {
    struct block total;
    struct fit fits[COMPARISONS];
    double jitter;
};

struct excess_sums {
    double squares, scores, changes;
};

/* Rounds of these two add a cycle to `earlier`, of which `costs` starts as a copy. One is usual. */
enum fit_state { FIT_EMPTY, FIT_UNSETTLED, FIT_DONE };
void costs_add_rank(const struct costs *costs, const struct rank_costs *rank,
                    struct cost_sums *sums);
enum fit_state costs_refit(struct costs *costs, const struct costs *earlier,
                           const struct cost_sums *sums, unsigned round);

/* These two follow a fit that is done. */
void costs_add_excess(const struct costs *costs, struct rank_costs *rank, struct excess_sums *sums);
void costs_shrink_excesses(struct costs *costs, const struct excess_sums *sums,
                           struct rank_costs *ranks, size_t count);

#endif
