/* Follows the imbalance through one cycle: the steps from one remap to the next. */
#ifndef QREMAP_ADVISOR_ESTIMATE_CYCLE_H
#define QREMAP_ADVISOR_ESTIMATE_CYCLE_H

#include "advisor/estimate/sample.h"

/* Start it at zero. */
struct cycle {
    uint64_t reports;
    double steps;
    double length, loss; /* in typical steps */

    /* Imbalances. Spikes are cut off in the loss and the first five. */
    double fresh; /* what the mapping began with */
    double early; /* the mean over the first quarter to half */
    double next_early;
    double smoothed;
    double trough; /* the least of `smoothed` */
    double latest;
    double lowest;
    double announced; /* for the coming steps, or 0 */

    double streak; /* reports in a row above the expected loss */
};

/* Imbalance above `ceiling` is taken for a spike, unless it has lasted or was announced. */
void cycle_observe(struct cycle *cycle, const struct sample *sample, double ceiling);

static inline double cycle_mean(const struct cycle *cycle)
{
    return cycle->loss / cycle->length;
}

/* Of the imbalance, per step. */
static inline double cycle_slope(const struct cycle *cycle)
{
    return 2 * (cycle_mean(cycle) - cycle->fresh) / greater(cycle->steps - 1, 1);
}

#endif
