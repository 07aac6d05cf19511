/* Plays every policy on the same runs, at one remap cost, and adds up what each lost. */
#ifndef QREMAP_SIM_EVALUATION_H
#define QREMAP_SIM_EVALUATION_H

#include "sim/score/advised.h"
#include "sim/score/hindsight.h"

enum policy_id {
    NEVER,
    PERIODIC,
    THRESHOLD,
    MENON,
    STOP_AT_RISE,
    TUNED,
    FROZEN,
    COLD,
    WARM,
    WEIGHTS,
    BEST,
    POLICIES
};

struct policy_name {
    const char *key;
    const char *title;
};

extern const struct policy_name policy_names[POLICIES];

static inline bool policy_is_advised(enum policy_id id)
{
    return id > TUNED && id < BEST;
}

struct evaluation_options {
    enum reporting reporting;
    enum coupling coupling;
    bool basic_calls; /* as in struct advised_options */
    bool no_guess;    /* the advisor is not told the remap cost in advance */
    uint64_t seed;
};

struct evaluation {
    double remap_cost;
    struct evaluation_options options;
    struct advisor_profile profiles[POLICIES]; /* of the advised policies */

    /* Over the scored runs. */
    double ideal_time; /* with perfect balance for free */
    bool exact;        /* as in struct hindsight */
    struct remap_rule tuned;
    struct outcome outcomes[POLICIES];
    struct outcome settings[HINDSIGHT_SETTINGS];

    struct step_record *timelines[POLICIES]; /* of the latest scored run, or all NULL */
};

struct evaluation *evaluation_create(double remap_cost, struct evaluation_options options);
void evaluation_destroy(struct evaluation *evaluation);

/* Call it before scoring, for runs of this many steps. */
void evaluation_keep_timelines(struct evaluation *evaluation, size_t steps);

/* An earlier run, which all profiles but the cold one see. */
void evaluation_train(struct evaluation *evaluation, const struct run *run);
void evaluation_score(struct evaluation *evaluation, const struct run *run,
                      struct progress *progress);

/* Lost time over the best schedule's. Infinite if only that one loses none. */
double evaluation_ratio(const struct evaluation *evaluation, enum policy_id id);

#endif
