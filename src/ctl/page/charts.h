/* The charts of the report. */
#ifndef QREMAP_CTL_CHARTS_H
#define QREMAP_CTL_CHARTS_H

#include "ctl/analysis/job.h"

/* A job's step times and remaps. */
void charts_write_steps(const struct job *job, const json_t *steps);

/* The run time of each job in the rows of a comparison. */
void charts_write_run_times(const json_t *methods);

/* The share of its time that each job lost. */
void charts_write_losses(const struct job_list *list);

#endif
