/* A place in a queue for something that the disk has to do first. */
#ifndef QREMAP_DAEMON_WAITER_H
#define QREMAP_DAEMON_WAITER_H

#include <stdbool.h>
#include <stdint.h>

struct waiter {
    /* Called once, from the event loop, with NULL on success. It must not run any request. */
    void (*wake)(struct waiter *waiter, const char *error);

    uint64_t batch;       /* for the saver: the batch that has to be written */
    uint64_t attempt;     /* for the saver: the first attempt whose failure counts */
    bool imports;         /* for the saver: it waits for an import that may be refused */
    const char *conflict; /* set for the wake-up if it was */
    struct waiter *prev, *next;
};

#endif
