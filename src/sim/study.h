/* What `compare` and `replay` share: their common options, and the results as they come in. */
#ifndef QREMAP_SIM_STUDY_H
#define QREMAP_SIM_STUDY_H

#include <getopt.h>
#include <jansson.h>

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

/* clang-format off */
#define STUDY_OPTIONS                                                                              \
    {"remap-cost", required_argument, NULL, 'c'}, {"remap-steps", required_argument, NULL, 'C'},   \
    {"report", required_argument, NULL, 'r'}, {"no-guess", no_argument, NULL, 'g'},                \
    {"training", required_argument, NULL, 't'}, {"seed", required_argument, NULL, 's'},            \
    {"json", no_argument, NULL, 'j'}, {"plot", required_argument, NULL, 'p'},                      \
    {"basic-calls", no_argument, NULL, 'b'}, {"help", no_argument, NULL, 'h'}
/* clang-format on */

extern const char study_options_help[];

struct study *study_create(void);
void study_destroy(struct study *study);

/* Takes a result of getopt_long that the command does not know itself. False if the command line is
 * wrong. */
bool study_option(struct study *study, int option, const char *argument);

/* One evaluation for each remap cost; returns how many. */
size_t study_begin(const struct study *study, double step_seconds, size_t steps,
                   struct evaluation *evaluations[STUDY_MAX_COSTS]);

/* Records and destroys the evaluations, given their latest scored run. False if a plot fails. */
bool study_record(struct study *study, const char *workload, double step_seconds,
                  const struct run *run, struct evaluation **evaluations, size_t count);

#endif
