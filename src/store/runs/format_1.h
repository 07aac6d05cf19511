/* The files that jobs of format 1 have left unmerged. Their claim counts as a taken log. */
#ifndef QREMAP_STORE_RUNS_FORMAT_1_H
#define QREMAP_STORE_RUNS_FORMAT_1_H

#include "store/runs/files.h"

/* False if a damaged part was left out. */
bool format_1_replay(struct store *store, const char *database, struct name name);

#endif
