/* Follows the imbalance through one cycle. */
#ifndef QREMAP_ADVISOR_ESTIMATE_CYCLE_H
#define QREMAP_ADVISOR_ESTIMATE_CYCLE_H

#include "advisor/estimate/sample.h"

/* Start it at zero. */
struct cycle {
    uint64_t reports;
    double steps;
    double length, loss; /* in typical steps */

    double latest;   /* imbalance, as are the next six */
    double credible; /* the same, but a rise loses one remap cost at most, as a timer may be wild */
    double lasting;  /* the lower of the latest two */
    double announced; /* for the coming steps, or 0 */
    double fresh;     /* what the mapping began with */
    double smoothed;
    double trough; /* the least of `smoothed` */
    double streak; /* reports in a row above the expected loss */
};

/* `loss` and `smoothed` go by the lasting imbalance, so that lone spikes leave them alone. */
void cycle_observe(struct cycle *cycle, const struct sample *sample, double cost);

static inline double cycle_mean(const struct cycle *cycle)
{
    return cycle->loss / cycle->length;
}

/* The imbalance that a remap would now meet. */
static inline double cycle_coming(const struct cycle *cycle)
{
    return cycle->announced > 0 ? cycle->announced : cycle->latest;
}

#endif
