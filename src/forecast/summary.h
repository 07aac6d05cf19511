/* What a job's loads and counts say about the imbalance that its remaps leave. */
#ifndef QREMAP_FORECAST_SUMMARY_H
#define QREMAP_FORECAST_SUMMARY_H

#include "base/recent.h"
#include "forecast/costs.h"
#include "forecast/group.h"

enum { FORECAST_SLOW_RANKS = 4 };

/* All zero while nothing is known. The last four are root mean squares, over the mean load. */
struct forecast_summary {
    double ranks;
    double costs[FORECAST_KINDS];  /* in seconds, or 0 if unknown */
    double errors[FORECAST_KINDS]; /* relative */
    double counts[FORECAST_KINDS]; /* of the mean rank */
    double overhead;               /* the share of its seconds that no count changes */
    double slow_count;
    double slow_ranks[FORECAST_SLOW_RANKS]; /* some of them, the slowest first */
    double slowness[FORECAST_SLOW_RANKS];   /* seconds over the cost of their counts, or 0 */

    double noise;  /* of a rank's load, from step to step */
    double spread; /* of the ranks' loads after a remap, or at the start if there was none */
    double missed; /* by the costs */
    double uncut;  /* after a remap, under the weights that would make that partition most even */
};

/* Start both at zero. */
struct rank_survey {
    struct recent loads; /* the cycle's first */
    double last_load, squares, squared_jumps, without_stalls;
    unsigned steps; /* in this cycle, up to a few */
};

struct survey {
    struct forecast_summary summary;
    double cycles;
    struct fit cuts;
};

void survey_observe(struct rank_survey *rank, double load);

/* Over the ranks. Start it at zero. */
struct survey_sums {
    double ranks, loads, squared_loads, squares, squared_jumps, without_stalls;
};

/* Each pair sums over the ranks, and then adds this cycle. The second goes with the first. */
void survey_add_rank(const struct rank_survey *rank, struct survey_sums *sums);
void survey_loads(struct survey *survey, const struct survey_sums *sums);
void survey_add_cut(const struct cost_model *model, const struct samples *samples, bool weighted,
                    struct fit *cuts);
void survey_costs(struct survey *survey, const struct costs *costs, const struct fit *cuts);

/* Collective. */
void survey_slow_ranks(struct forecast_summary *summary, const struct forecast_group *group,
                       const struct costs *costs, const struct rank_costs *ranks, size_t count);

#endif
