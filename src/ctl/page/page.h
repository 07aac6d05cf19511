/* The HTML page of `report`. It has no script and loads nothing. */
#ifndef QREMAP_CTL_PAGE_H
#define QREMAP_CTL_PAGE_H

#include "ctl/view/decisions.h"
#include "ctl/view/savings.h"

struct report {
    const struct decision_table *table;
    struct job_list jobs;
    json_t *summary;
    struct comparison comparison;
    struct savings savings;
    const struct job *job; /* the one to draw, or NULL */
    json_t *series;        /* its steps, or NULL */
};

void page_write(FILE *out, const struct report *report);

#endif
