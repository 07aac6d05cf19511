/* All that the daemon knows, apart from its sockets. Only the event loop's thread touches it. */
#ifndef QREMAP_DAEMON_SERVICE_H
#define QREMAP_DAEMON_SERVICE_H

#include <event2/event.h>

#include "daemon/settings.h"
#include "store/store.h"

struct counters {
    uint64_t connections;
    uint64_t requests;
    uint64_t errors;
    uint64_t jobs;
    uint64_t steps;
    uint64_t remaps;
    uint64_t learns;
    uint64_t truncations;
    uint64_t authentication_failures;
};

struct service {
    struct event_base *base;
    struct settings settings;
    double started; /* on the monotonic clock */
    struct counters counters;

    struct user *users;
    struct profiles *profiles;
    struct job *jobs; /* the live ones, by id and in the order of their ids */

    struct store *store;
    const char *own_file; /* the database or the scratch file: snapshots are kept beside it */
    bool has_leftovers;   /* of an import or a deletion that the previous daemon did not finish */
    struct saver *saver;
    struct readers *readers; /* for short reads, which nobody may have to wait long for */
    struct readers *copiers; /* for large tables and snapshots */
    struct pool *helpers;    /* for long work that needs no disk */
};

#endif
