/* Lists of jobs, as the commands show them. */
#ifndef QREMAP_CTL_JOBS_H
#define QREMAP_CTL_JOBS_H

#include "ctl/analysis/job.h"
#include "output/table.h"

/* Those that the command line's parameters select, as link_jobs. */
struct job_list jobs_fetch(bool only_live, size_t enough);

/* All of the profile that `description` is of. */
struct job_list jobs_of_profile(const json_t *description);

/* The one that --job names, or NULL if that is not given. */
const struct job *jobs_find_named(const struct job_list *list);

/* The records, with what the columns need besides. */
const json_t *jobs_rows(const struct job_list *list);
extern const struct table_column jobs_columns[];

/* Marked with ~ if the loads may have missed some of the loss. */
json_t *jobs_loss_text(double seconds, bool in_doubt);

#endif
