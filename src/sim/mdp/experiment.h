/* Feeds the learner from a known MDP, in each form of the algorithm, and scores the result. */
#ifndef QREMAP_SIM_MDP_EXPERIMENT_H
#define QREMAP_SIM_MDP_EXPERIMENT_H

#include "qlearn/qlearn.h"
#include "sim/mdp/mdp.h"

enum experiment_form {
    EXPERIMENT_SYNCHRONOUS,  /* (19): each tick updates every pair from the same table */
    EXPERIMENT_TRAJECTORY,   /* (3): each tick takes one action and updates that pair */
    EXPERIMENT_ASYNCHRONOUS, /* (6) to (11): an update lands some ticks after it read the table */
    EXPERIMENT_FORMS,
};

struct experiment_options {
    enum experiment_form form;
    struct qlearn_params params;
    uint64_t seed;
    double explore;   /* trajectory: the probability of a random action */
    uint64_t episode; /* trajectory: ticks until it restarts, if not absorbed before; 0 for never */
    uint32_t delay;   /* asynchronous: the pairs' mean computation times run from 1 to this */
};

/* An update that is being computed. */
struct computation {
    struct qlearn_estimate target;
    uint32_t ticks_left;
};

struct experiment {
    const struct mdp *mdp; /* may be swapped between ticks for one with the same pairs */
    struct experiment_options options;
    struct qlearn *table;
    struct random random;
    uint64_t ticks;
    uint64_t state;                   /* of the trajectory */
    struct computation *computations; /* by pair */
};

/* The defaults, for this MDP. */
struct experiment_options experiment_options(const struct mdp *mdp, enum experiment_form form);

struct experiment *experiment_create(const struct mdp *mdp,
                                     const struct experiment_options *options);
void experiment_destroy(struct experiment *experiment);

/* mu of condition (A1), in ticks. */
uint32_t experiment_mean_time(const struct experiment *experiment, size_t pair);

/* One tick, or ticks until the table has had so many updates. False when out of memory. */
bool experiment_tick(struct experiment *experiment);
bool experiment_run(struct experiment *experiment, uint64_t updates);

struct qlearn_entry experiment_entry(const struct experiment *experiment, size_t pair);

struct experiment_score {
    double max_error;
    double mean_error;
    size_t unvisited;     /* pairs */
    size_t wrong_actions; /* states where the best action of the table is not optimal */
    size_t bars;          /* pairs whose error bar is known */
    size_t covered;       /* those whose bar covers Q* */
    double bar_sum;       /* of their half-widths */
    double bar_error_sum; /* of their true errors */
};

struct experiment_score experiment_score(const struct experiment *experiment, const double *q_star);

#endif
