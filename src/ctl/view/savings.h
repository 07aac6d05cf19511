/* A comparison as `compare` and the report present it. */
#ifndef QREMAP_CTL_SAVINGS_H
#define QREMAP_CTL_SAVINGS_H

#include "ctl/analysis/job.h"
#include "output/table.h"

/* What `compare --json` prints, for comparison_make's jobs. `findings`, `notes` and `next` are
 * paragraphs. The first of `next` introduces the others, which are the jobs still to run. */
json_t *savings_create(const struct job_list *list, const struct job *model);

/* For its `methods`. */
extern const struct table_column savings_columns[];

#endif
