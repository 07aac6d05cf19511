/* Where a program's latest jobs lose their time, and what would help most. */
#ifndef QREMAP_CTL_DIAGNOSIS_H
#define QREMAP_CTL_DIAGNOSIS_H

#include "ctl/analysis/job.h"

enum remedy_kind {
    REMEDY_NOTHING,
    REMEDY_UNKNOWN,
    REMEDY_BUSY_SECONDS,
    REMEDY_NO_REMAPPING,
    REMEDY_TIMING,
    REMEDY_REMAPPING,
    REMEDY_WEIGHTS,
    REMEDY_CHEAPER_REMAP,

    /* For the imbalance that remaps leave */
    REMEDY_COUNTS,
    REMEDY_LEARNED_COSTS,
    REMEDY_COSTS_OR_OBJECTS,
    REMEDY_FACTORS,
    REMEDY_MORE_KINDS,
    REMEDY_MORE_ROOM,
    REMEDY_FINER_OBJECTS,
};

struct remedy {
    enum remedy_kind kind;
    double gain; /* a share of the run time */
};

struct diagnosis {
    struct job_group jobs; /* none if nothing has run */

    /* Shares of the run time, or NaN. The residual and the noise are parts of the imbalance. */
    double imbalance, residual, noise, remapping, unexplained;

    bool learned_futile;    /* the profile has learned that remapping does not pay */
    double saving_by_never; /* as `compare` measures it; NaN unless that shows the same */
    struct remedy remedy;
    struct remedy by_loads; /* going by the loads alone */
};

struct diagnosis diagnosis_make(const struct job_list *list, bool learned_futile);

#endif
