/* What `solve` and `learn` share: the options that name an MDP, and that MDP solved. */
#ifndef QREMAP_SIM_MDP_PROBLEM_H
#define QREMAP_SIM_MDP_PROBLEM_H

#include "sim/cli.h"
#include "sim/mdp/mdp.h"

struct problem {
    uint64_t seed;
    bool json;
    struct mdp *mdp;
    double *q_star; /* NULL until the command solves it */
};

/* Reads a command's own options, the shared ones and the MDP. --help prints them, and exits. */
void problem_load(struct problem *problem, const struct option_spec *options, int argc, char **argv,
                  const char *usage);
void problem_free(struct problem *problem);

/* The opening of a JSON result: the MDP's name, discount and objective. */
json_t *problem_describe(const struct problem *problem);

#endif
