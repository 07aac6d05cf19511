/* The HTML page of `report`. It has no script and loads nothing. */
#ifndef QREMAP_CTL_PAGE_H
#define QREMAP_CTL_PAGE_H

#include "ctl/analysis/job.h"
#include "ctl/view/decisions.h"

/* `report` is what --json prints, which was made from the other three. `drawn` may be NULL. */
void page_write(const json_t *report, const struct decision_table *table,
                const struct job_list *jobs, const struct job *drawn);

#endif
