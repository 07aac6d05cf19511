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
    bool help;
    bool json;
    const char *plot; /* a path, until the first case has been drawn there */
    json_t *cases;
};

struct study *study_create(void);
void study_destroy(struct study *study);

/*
 * Reads the options of `parser` and those of every study. After --help, it has printed `usage`, the
 * options and `examples`. On a mistake, says what it is and returns false.
 */
bool study_parse(struct study *study, struct option_parser *parser, int argc, char **argv,
                 const char *usage, const char *examples);

/* One evaluation for each remap cost; returns how many. */
size_t study_begin(const struct study *study, double step_seconds, size_t steps,
                   struct evaluation *evaluations[STUDY_MAX_COSTS]);

/* Records and destroys the evaluations, given their latest scored run. False if a plot fails. */
bool study_record(struct study *study, const char *workload, double step_seconds,
                  const struct run *run, struct evaluation **evaluations, size_t count);

#endif
