/* A finite Markov decision process with known transitions, and its JSON form. */
#ifndef QREMAP_SIM_MDP_MDP_H
#define QREMAP_SIM_MDP_MDP_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/random.h"
#include "qlearn/qlearn.h"

#define MDP_MAX_PAIRS 1000000
#define MDP_MAX_COST 1e100
#define MDP_PROBABILITY_TOLERANCE 1e-6

struct mdp_outcome {
    uint32_t next; /* state_count stands for a `next` of null */
    double probability;
};

struct mdp_pair {
    uint32_t state;
    uint32_t action; /* its place among the actions of its state */
    const char *name;
    double cost;  /* the mean */
    double noise; /* the standard deviation */
    struct mdp_outcome *outcomes;
    size_t outcome_count;
};

/* A state without actions is absorbing and free of cost. */
struct mdp_state {
    const char *name;
    size_t first_pair;
    uint32_t action_count;
};

/* A Q-function is an array with one value for each pair. */
struct mdp {
    const char *name; /* for messages */
    json_t *source;   /* owns the names */
    double discount;
    bool rewards;             /* the source gave rewards, which are held as negative costs */
    struct mdp_state *states; /* and one more, absorbing, at the end */
    uint32_t state_count;
    struct mdp_pair *pairs; /* by state */
    size_t pair_count;
    uint32_t *actions; /* 0, 1, 2, ...: each U(i) is a prefix of it */
    uint32_t action_count;
    double *q_star; /* NULL until bellman_solve */
};

json_t *mdp_read_json(FILE *file, const char *name);

/* Takes over the reference to `source`. A fault in that is fatal, and its place is named. */
struct mdp *mdp_create(json_t *source, const char *name);
void mdp_destroy(struct mdp *mdp);

static inline bool mdp_is_absorbing(const struct mdp *mdp, uint32_t state)
{
    return mdp->states[state].action_count == 0;
}

/* A value in the terms of the source: a reward if that gave rewards. */
static inline double mdp_shown(const struct mdp *mdp, double cost)
{
    return mdp->rewards ? 0 - cost : cost;
}

static inline struct qlearn_actions mdp_actions(const struct mdp *mdp, uint64_t state)
{
    return (struct qlearn_actions){mdp->actions, mdp->states[state].action_count};
}

/* The simulator: draws a cost and a next state. */
struct qlearn_transition mdp_sample(const struct mdp *mdp, size_t pair, struct random *random);

#endif
