/* A comparison as `compare` and the report present it. */
#ifndef QREMAP_CTL_SAVINGS_H
#define QREMAP_CTL_SAVINGS_H

#include "output/table.h"

/*
 * The result of comparison_create, with arrays of sentences added: `findings`, `notes` on the
 * table, and `next`, whose first introduces the others, which are the runs to make.
 */
json_t *savings_create(const json_t *runs, const json_t *model);

/* A new array of rows for these columns. */
json_t *savings_table(const json_t *comparison);
extern const struct table_column savings_columns[];

#endif
