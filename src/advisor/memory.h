/* What a profile keeps beside its Q-table. Nothing in it is in seconds, so it suits any size. */
#ifndef QREMAP_ADVISOR_MEMORY_H
#define QREMAP_ADVISOR_MEMORY_H

#include "forecast/memory.h"

/* What one job found. Costs are in typical steps. */
enum finding {
    FOUND_CYCLES, /* 0 where no job has been recorded */
    FOUND_REMAP_COST,
    FOUND_MET,    /* the imbalance at which remaps cost that */
    FOUND_MARGIN, /* at a remap cost of one step */
    FOUND_RESIDUAL,

    FOUND_POWER,
    FOUND_PARTIAL,

    FOUND_FIRST_LOSS, /* in a step, had the first mapping been kept */
    FOUND_LATER_LOSS, /* the same under the later ones, with their remaps */
    FOUND_TREND,      /* the only one that may be negative */
    FINDINGS
};

enum { MEMORY_JOBS = 3, REGRESSION_SLOTS = 3 };

enum memory_slot {
    MEMORY_OLDEST_JOB = FORECAST_MEMORY,
    MEMORY_JOB_STEPS,
    MEMORY_JOB_STEPS_BEFORE,

    MEMORY_LOSS_UNMAPPED, /* in a step of the latest job without a remap, or 0 */
    MEMORY_PATIENCE,      /* the loss for which jobs may still keep their first mapping */

    /* Regressions, of ... */
    MEMORY_MIGRATION, /* a remap's cost on the imbalance met */
    MEMORY_HIDDEN =
        MEMORY_MIGRATION + REGRESSION_SLOTS, /* its drop of unexplained time on the rise */

    MEMORY_FINDINGS = MEMORY_HIDDEN + REGRESSION_SLOTS,
    MEMORY_SLOTS = MEMORY_FINDINGS + MEMORY_JOBS * FINDINGS
};

/* The median of each finding over the remembered jobs, so that one odd job changes nothing. */
void memory_recall(const double *memory, double findings[FINDINGS]);

/* Clears the oldest job's findings, for a new job to fill. */
double *memory_claim_findings(double *memory);

/* Least squares through the origin, which forgets. */
void memory_regress(double *memory, enum memory_slot slot, double x, double y);

/* As if `weight` points at x = 1 had shown the slope `prior`. */
double memory_slope(const double *memory, enum memory_slot slot, double prior, double weight);

/* R^2: the share of y's variation that the slope explains. */
double memory_fit(const double *memory, enum memory_slot slot);

#endif
