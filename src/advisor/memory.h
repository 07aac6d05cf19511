/* What a profile keeps beside its Q-table. Nothing in it is in seconds, so it suits any size. */
#ifndef QREMAP_ADVISOR_MEMORY_H
#define QREMAP_ADVISOR_MEMORY_H

#include "forecast/forecast.h"

/* What one run found. Costs are in typical steps. */
enum finding {
    FOUND_CYCLES, /* 0 where no run has been recorded */
    FOUND_REMAP_COST,
    FOUND_MARGIN, /* at a remap cost of one step */
    FOUND_RESIDUAL,
    FOUND_SLOPE,
    FOUND_PARTIAL,
    FOUND_GROWTH_SHARE,
    FOUND_DECLINE,
    FOUND_LOADS_MISS,
    FOUND_DELAY,
    FINDINGS
};

enum { MEMORY_RUNS = 3, REGRESSION_SLOTS = 3 };

enum memory_slot {
    MEMORY_OLDEST_RUN = FORECAST_MEMORY,
    MEMORY_RUN_STEPS,
    MEMORY_RUN_STEPS_BEFORE,

    /* Regressions, of ... */
    MEMORY_PERSISTENCE, /* a cycle's surprise on the one before */
    MEMORY_RESIDUALS = MEMORY_PERSISTENCE + REGRESSION_SLOTS, /* the same for what remaps leave */
    MEMORY_MIGRATION = MEMORY_RESIDUALS + REGRESSION_SLOTS,   /* cost on the imbalance met */
    MEMORY_CALIBRATION = MEMORY_MIGRATION + REGRESSION_SLOTS, /* loss on the expected loss */
    MEMORY_EFFICACY = MEMORY_CALIBRATION + REGRESSION_SLOTS,  /* a remap's drop on the rise */

    MEMORY_FINDINGS = MEMORY_EFFICACY + REGRESSION_SLOTS,
    MEMORY_SLOTS = MEMORY_FINDINGS + MEMORY_RUNS * FINDINGS
};

/* The median of each finding over the remembered runs, so that one odd run changes nothing. */
void memory_recall(const double *memory, double findings[FINDINGS]);

/* Returns where the oldest run's findings begin, for a new run to overwrite. */
unsigned memory_claim_findings(double *memory);

/* Sums that forget. Those that no data could give read as empty. */
struct regression {
    double xy, xx, yy;
};

struct regression memory_regression(const double *memory, enum memory_slot slot);
void memory_regress(double *memory, enum memory_slot slot, double x, double y);

#endif
