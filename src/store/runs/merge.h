/* Puts the logs of runs into a new version of the database, which takes the old one's place. */
#ifndef QREMAP_STORE_RUNS_MERGE_H
#define QREMAP_STORE_RUNS_MERGE_H

#include "store/runs/files.h"

/*
 * A merge costs what the database does, and no change depends on it, because readers replay the
 * logs. So it is made only when it is due, and left to whoever is making one already.
 */
enum merge_occasion {
    MERGE_AT_START,   /* only for the run files of format 1, which readers do not replay */
    MERGE_DURING_RUN, /* if the logs have grown long */
    MERGE_AT_END,     /* then too, or if the database is small */
    MERGE_NOW,        /* if there is anything to merge; waits briefly for another merge */
};

enum { MERGE_ERROR_SIZE = 3 * PATH_MAX };

/* False, with a sentence for the user, if a merge failed or left a damaged file out. */
bool merge_runs(const char *database, enum merge_occasion occasion, char error[MERGE_ERROR_SIZE]);

/* Whether the run has changes that no merge has taken yet. */
bool merge_awaits_run(const char *database, const char *run);

#endif
