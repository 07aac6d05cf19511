/* What an application's own calls show of its chances to remap: when, at what cost, and in vain. */
#ifndef QREMAP_ADVISOR_CHANCES_H
#define QREMAP_ADVISOR_CHANCES_H

#include "advisor/estimate/estimates.h"

/* One chance. Costs are in typical steps. */
struct offer {
    double cost;
    double steps_to_next;
    double cheaper_cost, steps_to_cheaper; /* of a later chance; INFINITY steps if none is known */
};

/* Start it at zero. Times are step numbers. */
struct chances {
    double latest_at;
    double quote;                           /* the latest cost that the application named, or 0 */
    double cheap_cost, cheap_at, cheap_gap; /* of the cheapest chances that recur */

    /* This cycle's plans, and its remaps that moved nothing. */
    struct tries {
        bool any;
        double seconds;
        double first_length;         /* the cycle's, at the first */
        double loss, loss_at_latest; /* above the residual, since the first */
    } tries;
};

struct offer chances_offer(struct chances *chances, const struct estimates *estimates,
                           const struct advisor_chance *chance, double step);

void chances_observe(struct chances *chances, const struct estimates *estimates,
                     const struct sample *sample);
void chances_add_try(struct chances *chances, const struct estimates *estimates, double seconds);

/* False until the loss since the latest try is in proportion to what the tries have cost. */
bool chances_may_retry(const struct chances *chances, const struct estimates *estimates);

/* Why to turn down a plan that would lower the imbalance, or NULL to adopt it. */
const char *chances_refuse_plan(const struct chances *chances, const struct estimates *estimates,
                                double present, double planned, double cost);

/* Whether a remap that took so little may have returned without moving anything. */
bool chances_is_suspiciously_cheap(const struct chances *chances, const struct estimates *estimates,
                                   double seconds, bool forced);

#endif
