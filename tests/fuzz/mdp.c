/* Reads the input as an MDP file, and samples every pair of one that is accepted. */
#include "sim/mdp/mdp.h"

#include "refusal.h"

static void read_input(const uint8_t *bytes, size_t size)
{
    struct mdp *mdp = mdp_create(mdp_read_json(open_bytes(bytes, size), "input"), "input");

    struct random random = {1};
    for (size_t pair = 0; pair < mdp->pair_count; pair++) {
        struct qlearn_transition transition = mdp_sample(mdp, pair, &random);
        assert(isfinite(transition.cost));
    }
    mdp_destroy(mdp);
}
