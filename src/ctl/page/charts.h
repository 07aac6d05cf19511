/* The charts of the report. */
#ifndef QREMAP_CTL_CHARTS_H
#define QREMAP_CTL_CHARTS_H

#include <stdio.h>

#include "ctl/analysis/comparison.h"

/* A job's step times and remaps. */
void charts_write_steps(FILE *out, const struct job *job, const json_t *steps);

/* The run time of each job that a comparison holds. */
void charts_write_run_times(FILE *out, const struct comparison *comparison);

/* The share of its time that each job lost. */
void charts_write_losses(FILE *out, const struct job_list *list);

#endif
