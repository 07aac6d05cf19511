/* The user's database, which no daemon serves and runs on any hosts share: see store/runs/files.h.
 */
#ifndef QREMAP_CTL_RUN_DATABASE_H
#define QREMAP_CTL_RUN_DATABASE_H

#include <jansson.h>
#include <stdbool.h>

#include "store/runs/merge.h"

/* Those that can fail say why. */

/* NULL means the user's own, in the XDG state folder. Touches no file. */
bool database_find(struct path *database, const char *given);

/* Whether there is a database, or the folder of runs that will make one. */
bool database_exists(const struct path *database);

/* Makes an empty file, and the folders above it, unless there is one. */
bool database_create(struct path *database);

void database_merge(const struct path *database, enum merge_occasion occasion);

/* Notes where a run's daemon listens, which also shows that there is room to write. */
bool database_add_run(const struct path *database, const char *run, const char *socket);
void database_touch_run(const struct path *database, const char *run);
void database_remove_run(const struct path *database, const char *run);

/* The runs' sockets as an array of strings, newest first. Only those on this host answer. */
json_t *database_run_sockets(const struct path *database);

#endif
