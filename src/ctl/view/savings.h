/* A comparison as `compare` and the report present it. */
#ifndef QREMAP_CTL_SAVINGS_H
#define QREMAP_CTL_SAVINGS_H

#include "ctl/analysis/comparison.h"
#include "output/table.h"

/* Paragraphs. The first of `next` introduces the others, which are the jobs still to run. */
struct savings {
    json_t *findings, *notes, *next;
    json_t *rows; /* for savings_columns */
    json_t *json; /* what `compare --json` prints, which owns the rest */
};

extern const struct table_column savings_columns[];

struct savings savings_describe(const struct comparison *comparison);

#endif
