/* The charts of the report. */
#ifndef QREMAP_CTL_CHARTS_H
#define QREMAP_CTL_CHARTS_H

#include <jansson.h>
#include <stdio.h>

/* The step times and remaps of a job that has a series. */
void charts_write_steps(FILE *out, const json_t *job);

/* The time of each run that a comparison holds. */
void charts_write_run_times(FILE *out, const json_t *comparison);

/* The share of its time that each job lost. */
void charts_write_losses(FILE *out, const json_t *jobs);

#endif
