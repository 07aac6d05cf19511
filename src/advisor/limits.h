/*
 * How late and how often remaps may come, whatever the table says. The limits rest on this run's
 * own reports, which gives the guarantee of docs/advisor.md. Losses are in typical steps.
 */
#ifndef QREMAP_ADVISOR_LIMITS_H
#define QREMAP_ADVISOR_LIMITS_H

#include "advisor/estimate/estimates.h"

/* The most that a run loses before its first remap, unless the application confirms a high cost. */
#define MOST_LOST_UNTRIED 24.0

enum limit { WITHIN_LIMITS, TOO_SOON, OVERDUE, TRIAL_DUE };

struct remap_limits {
    double credit;           /* remaps that earlier losses have paid for */
    double unforeseen_cost;  /* of the latest remap, which the budget then goes by, or 0 */
    double trial_after;      /* remap costs of suspected loss */
    double deadline;         /* remap costs of loss above the residual */
    struct recent residuals; /* what this run's remaps left */

    /* What remaps have left above the best that this run has seen, and when that earns a trial. */
    double best_fresh, leftover_loss, repeat_after;

    struct limited_cycle {
        enum limit began_by;
        double forced_loss; /* that forced the remap which began it, until that has helped */
        double deadline_before, met; /* the deadline and the imbalance at that remap */
        double charge;               /* the credit that a remap would now take */
        double loss, suspected_loss;
        double announced_loss;  /* that staying until the next chance would add */
        double fresh;           /* the mean imbalance of its first reports */
        double imbalances[2];   /* of the latest two */
        double suspected_level; /* of the latest */
    } cycle;
};

struct remap_limits limits_start(void);
void limits_observe(struct remap_limits *limits, const struct estimates *estimates,
                    const struct sample *sample);

/* At a chance to remap for `cost`. */
enum limit limits_check(struct remap_limits *limits, const struct estimates *estimates, double cost,
                        double steps_to_next);

/* Before the estimates begin the new cycle. `forced_by` is the limit that overruled the table. */
void limits_remapped(struct remap_limits *limits, const struct estimates *estimates,
                     enum limit forced_by, double cost);

#endif
