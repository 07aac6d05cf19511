/* The Bellman operator of an MDP, and its fixed point Q* by value iteration. */
#ifndef QREMAP_SIM_MDP_BELLMAN_H
#define QREMAP_SIM_MDP_BELLMAN_H

#include "sim/mdp/mdp.h"

/* The pair of least Q in a state that is not absorbing; the first among equals. */
size_t bellman_best(const struct mdp *mdp, const double *q, uint32_t state);

/* J(i), the least Q of a state. */
double bellman_value(const struct mdp *mdp, const double *q, uint32_t state);

/* Sets next_q to T(q), and values[0 .. state_count] to the J of q. */
void bellman_apply(const struct mdp *mdp, const double *q, double *values, double *next_q);

/* Sets q_star. Fatal if the MDP has none. */
void bellman_solve(struct mdp *mdp);

#endif
