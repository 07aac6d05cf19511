/* Lists of jobs, as the commands show them. */
#ifndef QREMAP_CTL_JOBS_H
#define QREMAP_CTL_JOBS_H

#include "ctl/analysis/job.h"
#include "ctl/invocation.h"
#include "output/table.h"

/* Those that the invocation's parameters select, as link_jobs. Call job_list_free either way. */
bool jobs_fetch(struct invocation *invocation, size_t enough, struct job_list *list);

/* All of the profile that `description` is of. */
bool jobs_of_profile(struct invocation *invocation, const json_t *description,
                     struct job_list *list);

/* The one that --job names. NULL if that is not given, and after saying that there is none. */
const struct job *jobs_find_named(struct invocation *invocation, const struct job_list *list);

/* For the records, after jobs_prepare_table. */
extern const struct table_column jobs_columns[];
void jobs_prepare_table(const struct job_list *list);

/* Marked with ~ if the loads may have missed some of the loss. */
json_t *jobs_loss_text(double seconds, bool estimated, const struct job_figures *figures);

#endif
