/* What `compare` and `replay` share: their common options, and the results as they come in. */
#ifndef QREMAP_SIM_STUDY_H
#define QREMAP_SIM_STUDY_H

#include <jansson.h>

#include "sim/cli.h"
#include "sim/score/evaluation.h"

enum { STUDY_MAX_COSTS = 16 };

/* What a remap costs, as the user gave it. */
struct given_cost {
    double amount;
    bool in_steps; /* average balanced steps, or else seconds */
};

struct study {
    struct given_cost costs[STUDY_MAX_COSTS];
    size_t cost_count;
    struct evaluation_options options;
    uint64_t training_runs;
    bool json;
    const char *plot; /* a path, until the first case has been drawn there */
    struct evaluation *evaluations[STUDY_MAX_COSTS]; /* of the current workload, by cost */
    json_t *cases;
};

/* Reads the options of `parser` and those of every study. --help prints the texts, and exits. */
void study_parse(struct study *study, struct option_parser *parser, int argc, char **argv,
                 const char *usage, const char *examples);

/* Makes the evaluations of a workload. */
void study_begin(struct study *study, double step_seconds, size_t steps);

/* Records and destroys them, given their latest scored run. */
void study_record(struct study *study, const char *workload, double step_seconds,
                  const struct run *run);

#endif
