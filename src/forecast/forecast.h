/*
 * Forecasts each rank's load, and turns that into a factor for the weights of its work. No I/O, no
 * clock, no globals: see docs/weights.md.
 *
 * Each rank keeps a history of its own loads. Before a remap, forecast_factors does the rest for
 * an array of ranks. Ranks that are apart take its four steps themselves:
 *
 *     forecast_add_totals      on each rank, summed to all ranks
 *     forecast_add_evidence    on each rank, summed to the holder of the profile
 *     forecast_learn           there, with the gains sent to all ranks
 *     forecast_factor          on each rank
 */
#ifndef QREMAP_FORECAST_FORECAST_H
#define QREMAP_FORECAST_FORECAST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "forecast/memory.h"

enum { FORECAST_TOTALS = 6, FORECAST_EVIDENCE = 5, FORECAST_GAINS = 2 };

/* Every factor lies within these, whatever is passed in. */
#define FORECAST_MIN_FACTOR 0.5
#define FORECAST_MAX_FACTOR 2.0

/* One rank's past. Start it at zero, and again if the rank count changes. Members are private. */
struct forecast_history {
    /* Since the last remap */
    double steps;
    double moments[3]; /* sums of load * step^k */
    double last_load;
    uint64_t reports;
    double coming_load;
    bool has_coming_load;
    bool has_factor;
    double slope; /* behind that factor */

    /* Before it */
    double previous_slope;
    double usual_steps;
};

/*
 * Every rank's history gets the same calls, with the same `steps`. A load is in any unit. One that
 * is negative or not finite counts as 0.
 */

/* `load` is the sum over `steps` steps. Single steps give the better forecast. */
void forecast_observe(struct forecast_history *history, double load, uint64_t steps);

/* The load of one coming step if nothing is remapped, as after a regrid. Holds until a step. */
void forecast_expect(struct forecast_history *history, double load);

/* Forgets this cycle's steps, so that they can be observed anew. */
void forecast_clear_steps(struct forecast_history *history);

/* Any remap. It counts as weighted if the rank has had a factor since the previous one. */
void forecast_remapped(struct forecast_history *history);

/* Gives each rank its factor, and teaches `memory`. Asking again teaches nothing twice. */
void forecast_factors(double memory[FORECAST_MEMORY], struct forecast_history *histories,
                      size_t ranks, double *factors);

/* These two add one rank's part to sums that start at zero. The sums stay finite. */
void forecast_add_totals(const struct forecast_history *history, double totals[FORECAST_TOTALS]);
void forecast_add_evidence(const struct forecast_history *history,
                           const double totals[FORECAST_TOTALS],
                           double evidence[FORECAST_EVIDENCE]);

/* Any finite values are safe, and the results are finite. */
void forecast_learn(double memory[FORECAST_MEMORY], const double evidence[FORECAST_EVIDENCE],
                    double gains[FORECAST_GAINS]);

/* Any gains are safe. If all are zero, the factor is 1. */
double forecast_factor(struct forecast_history *history, const double totals[FORECAST_TOTALS],
                       const double gains[FORECAST_GAINS]);

#endif
