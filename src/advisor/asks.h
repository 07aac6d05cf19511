/* What an application's own calls show of its remaps: when, at what cost, and in vain. */
#ifndef QREMAP_ADVISOR_ASKS_H
#define QREMAP_ADVISOR_ASKS_H

#include "advisor/estimate/estimates.h"

/* Of a remap that is possible now. Costs are in typical steps. */
struct terms {
    double cost;
    double steps_to_next;
    double cheaper_cost, steps_to_cheaper; /* of a later ask; INFINITY steps if none is known */
};

/* Start it at zero. Times are step numbers. */
struct asks {
    double latest_at;
    double quote;                           /* the latest cost that the application named, or 0 */
    double cheap_cost, cheap_at, cheap_gap; /* of the cheapest asks that recur */

    /* This cycle's plans, and its remaps that moved nothing. */
    struct attempts {
        bool any;
        double seconds;
        double loss; /* since the latest */
    } attempts;
};

struct terms asks_terms(struct asks *asks, const struct estimates *estimates,
                        const struct advisor_ask *ask, double step);

void asks_observe(struct asks *asks, const struct estimates *estimates,
                  const struct sample *sample);
void asks_add_attempt(struct asks *asks, double seconds);

/* False until the loss since the latest attempt is in proportion to what the attempts have cost. */
bool asks_may_retry(const struct asks *asks, const struct estimates *estimates);

#endif
