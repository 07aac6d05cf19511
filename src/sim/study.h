/* What `compare` and `replay` share: their common options, and the results as they come in. */
#ifndef QREMAP_SIM_STUDY_H
#define QREMAP_SIM_STUDY_H

#include "sim/cli.h"
#include "sim/score/evaluation.h"

enum { STUDY_MAX_COSTS = 16 };

struct study {
    uint64_t scored_jobs; /* of each workload. The command sets it, and study_parse the rest */
    uint64_t training_jobs;
    struct given_cost {
        double amount;
        bool in_steps; /* average balanced steps, or else seconds */
    } costs[STUDY_MAX_COSTS];
    size_t cost_count;
    struct advised_options options;
    bool no_guess; /* the advisor is not told the remap cost in advance */
    bool json;
    const char *plot; /* a path, until the first case has been drawn there */
    struct evaluation evaluations[STUDY_MAX_COSTS]; /* of the current workload, by cost */
    json_t *cases;
    bool inexact; /* as in struct evaluation, for any case */
};

/* Reads a command's own options and the common ones, and returns the operands. --help exits. */
char **study_parse(struct study *study, const struct option_spec *options, int argc, char **argv,
                   const char *usage, const char *examples);

/* Plays a workload's jobs, numbered from 0, at every remap cost. The last one adds its cases. */
void study_play(struct study *study, const char *workload, double step_seconds,
                const struct job *job, uint64_t number);

/* Adds the cases and their summary to `document`, prints that or tables, and frees them. */
void results_print(const struct study *study, json_t *document);

#endif
