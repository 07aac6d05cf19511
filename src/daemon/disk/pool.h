/* Threads for work that would stall the event loop. They start on demand and never poll. */
#ifndef QREMAP_DAEMON_POOL_H
#define QREMAP_DAEMON_POOL_H

#include "store/store.h"

/* Each has its own queue, so that one kind of work never waits for another. */
enum pool {
    POOL_READERS, /* short reads */
    POOL_COPIERS, /* reads of large tables and snapshots */
    POOL_HELPERS, /* long work that needs no disk */
    POOL_SAVER,
    POOL_MUNGE,
};

/* Readers and copiers get a store of their own, inside a transaction. The others get NULL. */
typedef void work_fn(void *context, struct store *reader);

/* Ends a wait, on the event loop, with NULL or the store's failure. It must not run any request. */
typedef void wake_fn(void *context, const char *error);

/* False, with errno set, if no descriptor is left. */
bool pools_start(void);

/* Finishes every task first. */
void pools_stop(void);

/* Tasks start in order. What `work` uses is its own until `wake`, which may be NULL, is called. */
void pool_submit(enum pool pool, work_fn *work, wake_fn *wake, void *context);

#endif
