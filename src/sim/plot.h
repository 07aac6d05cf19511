/* Draws an evaluation. */
#ifndef QREMAP_SIM_PLOT_H
#define QREMAP_SIM_PLOT_H

#include "sim/score/evaluation.h"

/* The step times and remaps of each policy in the latest scored run. On failure, says why. */
bool plot_evaluation(const char *path, const char *workload, const struct evaluation *evaluation,
                     const struct run *run);

#endif
