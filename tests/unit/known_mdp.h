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
    bellman_solve(known.mdp);
    for (size_t i = 0; i < known.mdp->pair_count; i++)
        known.size = fmax(known.size, fabs(known.mdp->q_star[i]));
    return known;
}

static inline struct known known_builtin(struct model model, uint64_t seed)
{
    struct builtin_options options = {model.states, model.actions, seed};
    return known_from_json(builtin_make(model.name, options), model.discount);
}

static inline void known_free(struct known known)
{
    mdp_destroy(known.mdp);
}

static inline struct experiment_options experiment_options(const struct mdp *mdp,
                                                           enum experiment_form form)
{
    struct experiment_options options = EXPERIMENT_DEFAULTS;
    options.form = form;
    options.params = qlearn_default_params(mdp->action_count, mdp->discount);
    return options;
}

/* Runs on until the pairs have had so many visits on average. */
static inline struct experiment_score score_after(struct experiment *experiment, struct known known,
                                                  uint64_t visits)
{
    while (qlearn_header(experiment->table).updates < visits * known.mdp->pair_count)
        experiment_tick(experiment);
    return experiment_score(experiment);
}

#endif
