/* Lists of jobs, for `jobs`, `watch` and `report`. */
#ifndef QREMAP_CTL_JOBS_H
#define QREMAP_CTL_JOBS_H

#include "ctl/invocation.h"
#include "output/table.h"

/* For complete summaries, after jobs_prepare_table. An estimated imbalance is marked with ~. */
extern const struct table_column jobs_columns[];
void jobs_prepare_table(const json_t *jobs);

/* Adds `user`, `run_time` (steps and remaps) and `lost_share` (of that time) to a summary. */
void jobs_complete(json_t *job);

#endif
