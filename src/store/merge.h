/* Branches a database for one run, and folds what the run learned back in. */
#ifndef QREMAP_STORE_MERGE_H
#define QREMAP_STORE_MERGE_H

#include "store/store.h"

/* Every store here comes from store_open. On failure, store_error(store) says why. */

/* Writes a durable copy to a file that does not exist yet. */
bool store_copy(struct store *store, const char *path);

/*
 * `run` began as a copy of `base`, and `base` as one of `store`, which may have changed since.
 * Adds the run's learning and jobs to `store` in one transaction, which also records the run's
 * name: a second call with that name changes nothing.
 */
bool store_merge(struct store *store, struct store *base, struct store *run, const char *name);

#endif
