/* What all parts of the daemon share. Only the event loop's thread changes it. */
#ifndef QREMAP_DAEMON_SERVICE_H
#define QREMAP_DAEMON_SERVICE_H

#include <stdatomic.h>
#include <uthash.h>

#include "daemon/settings.h"
#include "store/store.h"

struct holdings {
    uint64_t profiles;
    uint64_t pairs;
};

/* What a uid holds, for its limits. */
struct user {
    int64_t uid;
    uint64_t connections;
    uint64_t jobs;
    uint64_t ranks; /* whose loads are followed */
    uint64_t snapshots;
    atomic_uint large_snapshots; /* the threads that take them count them */
    size_t buffered_bytes;
    struct holdings stored;   /* saved or not */
    struct holdings unstored; /* imports in progress, and deleted tables that jobs still use */
    UT_hash_handle hh;
};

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

struct saver_health {
    const char *error;    /* NULL while all is well */
    const char *conflict; /* why the latest batch's `only_new` imports were left out, or NULL */
    uint64_t commits;
    uint64_t failures;
    uint64_t unsaved; /* changes */
    uint64_t bytes;
    double last_commit; /* a date, or 0 */
};

extern struct service {
    struct event_base *base;
    struct settings settings;
    struct store store;
    double started; /* on the monotonic clock */
    struct counters counters;
    struct saver_health saving;
    uint64_t max_clients; /* whose sockets may be open at once */
    struct user *users;
} service;

/* Adds the user if need be. */
struct user *service_user(int64_t uid);
void service_forget_users(void);

/* The connections, jobs and stored holdings of one owner, or of STORE_ANYONE. */
struct user service_sum(int64_t owner);

#endif
