/* The HTML page of `report`. It has no script and loads nothing. */
#ifndef QREMAP_CTL_PAGE_H
#define QREMAP_CTL_PAGE_H

#include "ctl/view/decisions.h"

/* `jobs` are in the order of job.list. `job`, which has a series, may be NULL. */
void page_write(FILE *out, const struct decision_table *table, const json_t *jobs,
                const json_t *job);

#endif
