/* Threads for work that would stall the event loop. They start on demand and never poll. */
#ifndef QREMAP_DAEMON_POOL_H
#define QREMAP_DAEMON_POOL_H

#include <event2/event.h>

/* Embedded in whatever the work needs, which nothing else may touch until `done`. */
struct task {
    void (*work)(struct task *task, unsigned thread); /* threads count from 0 */
    void (*done)(struct task *task);                  /* on the event loop */
    struct task *prev, *next;
};

struct pool;

/* NULL, with errno set, if no descriptor is left. */
struct pool *pool_create(struct event_base *base, unsigned max_threads);

/* Finishes every task first. Accepts NULL. */
void pool_destroy(struct pool *pool);

/* Tasks start in the order of their submission. */
void pool_submit(struct pool *pool, struct task *task);

#endif
