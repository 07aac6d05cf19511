/* Forecasts each rank's load from its own past, and aims a remap at the middle of the next cycle.
 */
#ifndef QREMAP_FORECAST_DRIFT_H
#define QREMAP_FORECAST_DRIFT_H

#include <stdint.h>

#include "forecast/memory.h"

enum { DRIFT_TOTALS = 6, DRIFT_EVIDENCE = 5 };

/* Every factor lies within these, whatever is passed in. */
#define DRIFT_MIN_FACTOR 0.5
#define DRIFT_MAX_FACTOR 2.0

/* One rank's past. Start it at zero. */
struct drift_history {
    /* Since the last remap */
    double steps;
    double moments[3]; /* sums of load * step^k */
    double last_load;
    uint64_t reports;
    double coming_load;
    bool has_coming_load;
    double slope; /* behind its factor, if it has had one */

    /* Before it */
    double previous_slope;
    double usual_steps;
};

/* A load is in any unit. One that is no amount counts as 0. */

/* `load` is the sum over `steps` steps. Single steps give the better forecast. */
void drift_observe(struct drift_history *history, double load, uint64_t steps);

/* The load of one coming step if nothing is remapped, as after a regrid. Holds until a step. */
void drift_expect(struct drift_history *history, double load);

/* Forgets this cycle's steps, so that they can be observed anew. */
void drift_clear_steps(struct drift_history *history);

void drift_remapped(struct drift_history *history);

/* These two add one rank's part to sums over all ranks, which start at zero. */
void drift_add_totals(const struct drift_history *history, double totals[DRIFT_TOTALS]);
void drift_add_evidence(const struct drift_history *history, const double totals[DRIFT_TOTALS],
                        double evidence[DRIFT_EVIDENCE]);

/* Teaches `memory` and multiplies the factors. `corrected` weights leave no rank heavy for good. */
void drift_aim(double memory[FORECAST_MEMORY], const double totals[DRIFT_TOTALS],
               const double evidence[DRIFT_EVIDENCE], struct drift_history *histories, size_t ranks,
               bool corrected, double *factors);

#endif
