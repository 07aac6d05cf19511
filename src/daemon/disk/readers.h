/* Threads that read the database, each on a connection of its own. */
#ifndef QREMAP_DAEMON_READERS_H
#define QREMAP_DAEMON_READERS_H

#include "daemon/disk/pool.h"
#include "store/store.h"

struct reading {
    bool (*read)(struct reading *reading, struct store *store); /* false if the store failed */
    void (*done)(struct reading *reading, const char *error);   /* on the event loop */

    struct task task;
    struct readers *readers;
    char *error;
};

/* NULL, with errno set, on failure. */
struct readers *readers_create(struct event_base *base, const struct store *writer,
                               unsigned threads);

/* Finishes every reading first. Accepts NULL. */
void readers_destroy(struct readers *readers);

void readers_submit(struct readers *readers, struct reading *reading);

#endif
