/* What `solve` and `learn` share: the options that name an MDP, and that MDP. */
#ifndef QREMAP_SIM_MDP_PROBLEM_H
#define QREMAP_SIM_MDP_PROBLEM_H

#include "sim/cli.h"
#include "sim/mdp/mdp.h"

struct problem {
    uint64_t seed;
    bool json;
    struct mdp *mdp;
};

/* Reads a command's own options, the shared ones and the MDP. --help prints them, and exits. */
void problem_load(struct problem *problem, const struct option_spec *options, int argc, char **argv,
                  const char *usage);

/* Prints the MDP's name, discount and objective as JSON, with the members of `result`. Frees that.
 */
void problem_print_json(const struct mdp *mdp, json_t *result);

#endif
