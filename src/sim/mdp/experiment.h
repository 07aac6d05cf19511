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
    uint64_t delay;   /* asynchronous: the pairs' mean computation times run from 1 to this */
};

#define EXPERIMENT_DEFAULTS ((struct experiment_options){.seed = 1, .explore = 1, .delay = 8})

struct experiment {
    const struct mdp *mdp; /* solved; may be swapped between ticks for one with the same pairs */
    struct experiment_options options;
    struct qlearn *table;
    struct random random;
    uint64_t ticks;
    uint64_t state; /* of the trajectory */
    struct computation {
        struct qlearn_estimate target;
        uint32_t ticks_left;
    } computations[]; /* by pair: the update that is being computed */
};

struct experiment *experiment_create(const struct mdp *mdp,
                                     const struct experiment_options *options);
void experiment_destroy(struct experiment *experiment);

/* mu of condition (A1), in ticks. */
uint32_t experiment_mean_time(const struct experiment *experiment, size_t pair);

void experiment_tick(struct experiment *experiment);
struct qlearn_entry experiment_entry(const struct experiment *experiment, size_t pair);

struct experiment_score {
    double max_error;
    double mean_error;
    size_t unvisited;     /* pairs */
    size_t wrong_actions; /* states where the best action of the table is not optimal */
    size_t bars;          /* pairs whose error bar is known */
    size_t covered;       /* those whose bar covers Q* */
    double bar_sum;       /* of their half-widths */
};

struct experiment_score experiment_score(const struct experiment *experiment);

#endif
