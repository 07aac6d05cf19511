/* Plays every policy on the jobs of one workload, at one remap cost, and adds up what each lost. */
#ifndef QREMAP_SIM_EVALUATION_H
#define QREMAP_SIM_EVALUATION_H

#include <jansson.h>

#include "sim/score/advised.h"
#include "sim/score/hindsight.h"

enum policy_id {
    NEVER,
    PERIODIC,
    THRESHOLD,
    MENON,
    STOP_AT_RISE,
    TUNED,
    FROZEN, /* from here to WEIGHTS, on qremap's advice */
    COLD,
    WARM,
    WEIGHTS,
    BEST,
    POLICIES
};

extern const struct policy {
    const char *key;
    const char *title;
    struct remap_rule rule; /* of those before TUNED */
} policies[POLICIES];

/* Set the first two members, and start the rest at zero. */
struct evaluation {
    double remap_cost;
    struct advised_options options;
    struct advisor_profile profiles[POLICIES];

    /* Over the scored jobs. */
    double ideal_time; /* with perfect balance for free */
    bool inexact;      /* a search had to leave out schedules */
    struct remap_rule tuned;
    struct outcome outcomes[POLICIES];
    struct outcome settings[HINDSIGHT_SETTINGS];
};

/* An earlier job, which all profiles but the cold one see. */
void evaluation_train(struct evaluation *evaluation, const struct job *job);

/* Fills in timelines[POLICIES][steps], unless that is NULL. */
void evaluation_score(struct evaluation *evaluation, const struct job *job,
                      struct step_record *timelines, struct progress *progress);

/* Returns the scores as a JSON case, and frees the profiles. */
json_t *evaluation_finish(struct evaluation *evaluation, const char *workload, double step_seconds);

#endif
