/* What `solve` and `learn` share: the options that name an MDP, and that MDP solved. */
#ifndef QREMAP_SIM_MDP_PROBLEM_H
#define QREMAP_SIM_MDP_PROBLEM_H

#include "sim/cli.h"
#include "sim/mdp/mdp.h"

struct problem {
    const char *name; /* of a built-in MDP or a file */
    double discount;  /* negative: the MDP's own */
    uint64_t states;
    uint64_t actions;
    uint64_t seed;
    bool json;
    bool help;
    struct mdp *mdp;
    double *q_star;
};

#define PROBLEM_INIT ((struct problem){.discount = -1, .seed = 1})

/* These say why they fail. */

/* Reads a command's own options and the shared ones. After --help, it has printed all of that. */
bool problem_parse(struct problem *problem, const struct option_spec *options, int argc,
                   char **argv, const char *usage);
bool problem_load(struct problem *problem);
bool problem_solve(struct problem *problem);

void problem_free(struct problem *problem);

/* The opening of a JSON result: the MDP's name, discount and objective. */
json_t *problem_describe(const struct problem *problem);

/* Takes over the row. When memory runs out, *rows becomes NULL and stays so. */
void problem_append(json_t **rows, json_t *row);

/* The exit status of a command that has printed its result, or has failed to. */
int problem_exit_status(bool printed);

#endif
