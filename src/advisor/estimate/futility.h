/*
 * Learns when remapping does not pay. No remap brings the first mapping back, so a profile compares
 * what that mapping loses in a step with what jobs have lost once they remapped. While the first is
 * no worse, jobs keep it, until one looks worse or the profile's patience is used up.
 */
#ifndef QREMAP_ADVISOR_ESTIMATE_FUTILITY_H
#define QREMAP_ADVISOR_ESTIMATE_FUTILITY_H

#include "advisor/estimate/estimates.h"

struct futility {
    double tolerated; /* the imbalance up to which this job keeps its first mapping, or 0 */
    double excess;    /* the loss above that, as a CUSUM */
    bool refuted;
    bool rising;       /* the first mapping, when it was replaced */
    double time, loss; /* seconds, under the first mapping and then under all the later ones */
    double first_loss; /* in a step, had the first been kept */
};

double futility_tolerated(const double *memory);
void futility_observe(struct futility *futility, const struct estimates *estimates, double length);
void futility_remapped(struct futility *futility, const struct estimates *estimates);

/* `advised` unless the job followed a rule, whose loss says nothing of what remaps can achieve. */
void futility_finish(const struct futility *futility, const struct estimates *estimates,
                     bool advised);

#endif
