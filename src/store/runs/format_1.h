/* The files that runs of format 1 have left unmerged: RUN.claim, RUN.base and RUN.db. */
#ifndef QREMAP_STORE_RUNS_FORMAT_1_H
#define QREMAP_STORE_RUNS_FORMAT_1_H

#include "store/runs/files.h"

bool format_1_runs_wait(const char *database);

/*
 * Within a transaction: adds the runs that have ended, and lists them in `merged`. A damaged one is
 * set aside, and named in `damaged`.
 */
void format_1_merge(struct store *store, const char *database, struct listing *merged,
                    struct path *damaged);

/* Once that is committed. */
void format_1_remove(const char *database, struct listing *merged);

#endif
