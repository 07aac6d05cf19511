/* Draws the step times and remaps of each policy in one job. */
#ifndef QREMAP_SIM_PLOT_H
#define QREMAP_SIM_PLOT_H

#include "sim/score/evaluation.h"

void plot_job(const char *path, const char *workload, const struct job *job, double remap_cost,
              const struct step_record *timelines);

#endif
