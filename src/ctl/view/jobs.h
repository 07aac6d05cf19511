/* Lists of jobs, as the commands show them. */
#ifndef QREMAP_CTL_JOBS_H
#define QREMAP_CTL_JOBS_H

#include "ctl/invocation.h"
#include "output/table.h"

/* Parts of a job's `method`, which is otherwise its rule. */
#define JOBS_OWN_RULE "its own rule"
#define JOBS_WEIGHTS " with weights"

/*
 * Adds `user`, `method`, `run_time` (steps and remaps), `lost_share` (of that time) and
 * `wall_time` (from open to close) to a summary.
 */
void jobs_complete(json_t *job);

/* The complete jobs of the profile that `description` is of, in the order of job.list. Or NULL. */
json_t *jobs_of_profile(struct invocation *invocation, const json_t *description);

/* The one that --job names. NULL if that is not given, and after saying that there is none. */
const json_t *jobs_find_named(struct invocation *invocation, const json_t *jobs);

/* For complete summaries, after jobs_prepare_table. */
extern const struct table_column jobs_columns[];
void jobs_prepare_table(const json_t *jobs);

/* A time, marked with ~ if the row is `estimated`. */
json_t *jobs_estimate_text(const json_t *row, const char *key);

#endif
