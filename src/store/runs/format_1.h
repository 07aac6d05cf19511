/* The files that runs of format 1 have left unmerged: RUN.claim, RUN.base and RUN.db. */
#ifndef QREMAP_STORE_RUNS_FORMAT_1_H
#define QREMAP_STORE_RUNS_FORMAT_1_H

#include "store/runs/files.h"

bool format_1_waits(const char *database);

/* Within a transaction: adds them. The result says of each, by name, whether it is damaged. */
json_t *format_1_merge(struct store *store, const char *database);

/* Once that is committed. Those that are damaged are set aside. */
void format_1_remove(const char *database, json_t *merged, store_warn_fn *warn);

#endif
