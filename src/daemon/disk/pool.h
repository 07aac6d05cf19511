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

typedef void work_fn(void *context);

/* For the work of readers and copiers: their thread's own store, inside a transaction. */
extern _Thread_local struct store pool_reader;

/* Ends a wait, on the event loop, with NULL or the store's failure. It must not run any request. */
typedef void wake_fn(void *context, const char *error);

/* In the list of a profile that is being loaded, or of the saver. */
struct waiter {
    wake_fn *wake;
    void *context;
    uint64_t batch;   /* that the saver has to write */
    uint64_t attempt; /* its first whose failure counts: an earlier fault may be over */
    struct waiter *prev, *next;
};

/* False, with errno set, if no descriptor is left. */
bool pools_start(void);

/* Finishes every task first. */
void pools_stop(void);

/* Tasks start in order. What `work` uses is its own until `wake`, which may be NULL, is called. */
void pool_submit(enum pool pool, work_fn *work, wake_fn *wake, void *context);

#endif
