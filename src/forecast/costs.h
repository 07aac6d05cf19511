/* Fits each kind's cost to the ranks' seconds, and finds what the costs miss on each rank. */
#ifndef QREMAP_FORECAST_COSTS_H
#define QREMAP_FORECAST_COSTS_H

#include "forecast/group.h"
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
    double ranks;    /* that gave samples to the latest fit */
    double missed;   /* the root mean square of their excesses */
    double unsteady; /* how far an excess typically moves from one cycle to the next */
};

struct costs costs_recall(const struct forecast_kinds *kinds, const double memory[FORECAST_MEMORY]);
void costs_remember(const struct costs *costs, const struct forecast_kinds *kinds,
                    double memory[FORECAST_MEMORY]);

/* Collective. Adds this cycle's samples to what was known. False if they hold no work. */
bool costs_learn(struct costs *costs, const struct forecast_group *group, struct rank_costs *ranks,
                 size_t count);

#endif
