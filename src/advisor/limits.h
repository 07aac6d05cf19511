/*
 * How late and how often remaps may come, whatever the table says. The limits rest on this job's
 * own reports, which gives the guarantee of docs/advisor.md. Losses are in typical steps.
 */
#ifndef QREMAP_ADVISOR_LIMITS_H
#define QREMAP_ADVISOR_LIMITS_H

#include "advisor/estimate/estimates.h"

/* Those after TOO_SOON force a remap. */
enum limit { WITHIN_LIMITS, TOO_SOON, OVERDUE, TRIAL_DUE, MISWEIGHTED };

/* Start it at zero. */
struct remap_limits {
    double debt;                  /* remaps that no loss has earned yet */
    double least_cost, most_cost; /* of this job's remaps, in seconds */
    double next_trial;            /* the loss before which there is none */
    struct recent residuals;      /* the first report after each remap */

    struct limited_cycle {
        double loss;
        double lasting_loss; /* the same without lone spikes */
        double averted_loss; /* that announced loads would add by the next ask */
        double misweighted;  /* by the latest report */
    } cycle;
};

void limits_observe(struct remap_limits *limits, const struct estimates *estimates, double length);

/* Caps a loss that rests on an unconfirmed cost, which must not forbid the remap that tests it. */
double limits_trust(const struct estimates *estimates, double loss, double most);

/* Where a remap is possible for `cost`. */
enum limit limits_check(struct remap_limits *limits, const struct estimates *estimates, double cost,
                        double steps_to_next);

/* Before the estimates begin the new cycle. `forced_by` is the limit that overruled the table. */
void limits_remapped(struct remap_limits *limits, const struct estimates *estimates,
                     enum limit forced_by, double seconds);

#endif
