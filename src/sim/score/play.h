/* Plays a job step by step under a policy, and adds up what it loses. */
#ifndef QREMAP_SIM_PLAY_H
#define QREMAP_SIM_PLAY_H

#include "advisor/rule.h"
#include "sim/job.h"

struct outcome {
    double lost; /* waiting for the slowest rank, plus remapping */
    size_t remaps;
};

static inline void outcome_add(struct outcome *total, struct outcome outcome)
{
    total->lost += outcome.lost;
    total->remaps += outcome.remaps;
}

struct step_record {
    double time;
    struct outcome outcome; /* with the remap that followed it, if any */
};

/* Set the first three members, and start the rest at zero. */
struct play {
    const struct job *job;
    double remap_cost;
    struct step_record *timeline; /* [steps] is filled in, unless NULL */

    size_t step;
    size_t mapping;
    struct load busy;       /* in that step */
    struct outcome outcome; /* of the steps before it */
};

/* False when the job is over. */
bool play_begin_step(struct play *play);

/* Returns what the remap cost. `factors` has one for each rank, or is NULL. */
double play_end_step(struct play *play, bool remap, const double *factors);

/* A rule always sees the ranks' busy times, and knows what a remap costs. */
struct outcome play_rule(struct play *play, struct remap_rule rule);

/* Remaps after each step where schedule[step] is set, which must be one that allows it. */
struct outcome play_schedule(struct play *play, const bool *schedule);

#endif
