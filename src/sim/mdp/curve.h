/* Learning curves: an experiment scored at ever longer intervals, as JSON, a table or a plot. */
#ifndef QREMAP_SIM_MDP_CURVE_H
#define QREMAP_SIM_MDP_CURVE_H

#include "sim/mdp/experiment.h"

enum { MAX_CURVES = 9 };

/* Learns for so many updates, and returns an object with the "checkpoints" and final "entries". */
json_t *curve_record(const struct mdp *mdp, const struct experiment_options *options,
                     uint64_t updates, const char *label);

/* These take an array of those objects. The table shows only some of the checkpoints. */
void curves_print(const json_t *curves);
void curves_plot(const json_t *curves, const struct mdp *mdp, const char *path);

#endif
