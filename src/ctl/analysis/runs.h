/* Picks runs that are alike. A run is a job after jobs_complete, and lists are newest first. */
#ifndef QREMAP_CTL_RUNS_H
#define QREMAP_CTL_RUNS_H

#include <jansson.h>
#include <stdbool.h>

#include "ctl/analysis/statistics.h"

/* "live", "closed" or "vanished". */
bool run_is(const json_t *run, const char *state);

/* The same ranks, and nearly the same steps: round-off changes the count of adaptive steps. */
bool run_same_size(const json_t *run, const json_t *model);

bool run_same_method(const json_t *run, const json_t *model);

/* Whether today's advisor gave the advice, with or without weights. */
bool run_advised(const json_t *run);

struct run_size_text {
    char text[80];
};

/* "400 steps on 4 ranks". */
struct run_size_text run_size_text(const json_t *run);

/* A new array of those with the model's state and size. */
json_t *runs_like(const json_t *runs, const json_t *model);

/* A new array of those with the model's method. */
json_t *runs_of_method(const json_t *runs, const json_t *model);

/* The newest that the advisor advised, or NULL. */
const json_t *runs_find_advised(const json_t *runs);

/* Of each run's `key`, minus its `less` unless that is NULL. */
struct sample_moments runs_sample(const json_t *runs, const char *key, const char *less);
double runs_mean(const json_t *runs, const char *key);

/* Whether the imbalance of any of them is an estimate. */
bool runs_estimated(const json_t *runs);

#endif
