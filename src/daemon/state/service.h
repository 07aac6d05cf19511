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
    int64_t last_job_id;

    struct store *store;
    struct saver *saver;
    struct readers *readers; /* for profiles and lists */
    struct readers *copiers; /* for snapshots, which may take long */
    struct pool *helpers;    /* for long work that needs no disk */
};

/* Opens the database, and logs why if that fails. */
enum store_status service_create(struct event_base *base, const struct settings *settings,
                                 const char *database, struct service **result);

/* Once every session is gone: saves what is left. Anything but STORE_OK means that it could not. */
enum store_status service_destroy(struct service *service);

#endif
