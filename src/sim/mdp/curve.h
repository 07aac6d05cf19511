/* Learning curves: an experiment scored at ever longer intervals, as JSON, a table or a plot. */
#ifndef QREMAP_SIM_MDP_CURVE_H
#define QREMAP_SIM_MDP_CURVE_H

#include "sim/mdp/experiment.h"

enum { CURVE_MAX_RUNS = 9 };

/*
 * Runs the experiment for so many updates, and returns an object with its "checkpoints" and its
 * final "entries".
 */
json_t *curve_record(struct experiment *experiment, const double *q_star, uint64_t updates,
                     const char *label);

/* `runs` is an array of those objects. The table shows only some of the checkpoints. */
void curve_print(const json_t *runs);

/* On failure, says why. */
bool curve_plot(const json_t *runs, const char *title, const char *path);

#endif
