/* Solved MDPs and experiments on them, for the tests of the theory. Include it after cmocka.h. */
#ifndef QREMAP_TESTS_KNOWN_MDP_H
#define QREMAP_TESTS_KNOWN_MDP_H

#include <stdlib.h>

#include "sim/mdp/bellman.h"
#include "sim/mdp/builtin.h"
#include "sim/mdp/experiment.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct known {
    struct mdp *mdp;
    double *q_star;
    double size; /* the largest |Q*| */
};

/* A built-in MDP. Sizes of 0 are its own. */
struct model {
    const char *name;
    double discount;
    uint32_t states;
    uint32_t actions;
};

static inline struct known known_from_json(json_t *source, double discount)
{
    json_object_set_new(source, "discount", json_real(discount));
    struct known known = {.mdp = mdp_create(source, "test")};
    known.q_star = bellman_solve(known.mdp);
    for (size_t i = 0; i < known.mdp->pair_count; i++)
        known.size = fmax(known.size, fabs(known.q_star[i]));
    return known;
}

static inline struct known known_builtin(struct model model, uint64_t seed)
{
    struct builtin_options options = {model.states, model.actions, seed};
    return known_from_json(builtin_make(builtin_find(model.name), options), model.discount);
}

static inline void known_free(struct known known)
{
    mdp_destroy(known.mdp);
    free(known.q_star);
}

/* Runs on until the pairs have had so many visits on average. */
static inline struct experiment_score score_after(struct experiment *experiment, struct known known,
                                                  uint64_t visits)
{
    assert_true(experiment_run(experiment, visits * known.mdp->pair_count));
    return experiment_score(experiment, known.q_star);
}

#endif
