/* What `solve` and `learn` share: the options that name an MDP, and that MDP solved. */
#ifndef QREMAP_SIM_MDP_PROBLEM_H
#define QREMAP_SIM_MDP_PROBLEM_H

#include <getopt.h>

#include "sim/mdp/mdp.h"

// clang-format off
#define PROBLEM_OPTIONS \
    {"discount", required_argument, NULL, 'd'}, \
    {"states", required_argument, NULL, 'n'}, \
    {"actions", required_argument, NULL, 'a'}, \
    {"seed", required_argument, NULL, 's'}, \
    {"json", no_argument, NULL, 'j'}, \
    {"help", no_argument, NULL, 'h'}
// clang-format on

struct problem {
    const char *name; /* of a built-in MDP or a file */
    double discount;  /* negative: the MDP's own */
    uint64_t states;
    uint64_t actions;
    uint64_t seed;
    bool json;
    struct mdp *mdp;
    double *q_star;
};

#define PROBLEM_INIT ((struct problem){.discount = -1, .seed = 1})

/* Prints the end of --help: PROBLEM_OPTIONS, the built-in MDPs and the file format. */
void problem_print_help(void);

/* These say why they fail. */
bool problem_read_option(struct problem *problem, int option, const char *text);
bool problem_read_operands(struct problem *problem, int count, char **operands);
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
