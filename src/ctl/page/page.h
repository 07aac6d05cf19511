/* The HTML page of `report`. It has no script and loads nothing. */
#ifndef QREMAP_CTL_PAGE_H
#define QREMAP_CTL_PAGE_H

#include "ctl/view/decisions.h"

/* `report` is what `report --json` prints. */
void page_write(FILE *out, const json_t *report, const struct decision_table *table);

#endif
