/* Policies that decide step by step when to remap, and the loop that plays a run under one. */
#ifndef QREMAP_SIM_POLICY_H
#define QREMAP_SIM_POLICY_H

#include "advisor/rule.h"
#include "sim/run.h"

/* The step that has just ended. */
struct played_step {
    const struct run *run;
    size_t index;
    size_t mapping;
    struct load busy;
};

/* The first member of a structure that holds the policy's own state. */
struct remap_policy {
    bool (*wants_remap)(struct remap_policy *policy, const struct played_step *step);
    void (*remapped)(struct remap_policy *policy, double cost); /* may be NULL */
    const double *(*weights)(struct remap_policy *policy);      /* likewise; a factor a rank */
};

/* What happened in one step of a run. */
struct step_record {
    double time;
    double lost; /* the remap included */
    bool remap;  /* followed it */
};

static inline double step_time(const struct played_step *step)
{
    return step->busy.max + step->run->overhead[step->index];
}

/* Each of these fills in timeline[steps], unless that is NULL. */
struct outcome policy_play(struct remap_policy *policy, const struct run *run, double remap_cost,
                           struct step_record *timeline);

/* A published rule always sees the ranks' busy times, and knows what a remap costs. */
struct outcome policy_play_rule(struct remap_rule rule, const struct run *run, double remap_cost,
                                struct step_record *timeline);

/* Remaps after each step where schedule[step] is set. */
struct outcome policy_play_schedule(const bool *schedule, const struct run *run, double remap_cost,
                                    struct step_record *timeline);

#endif
