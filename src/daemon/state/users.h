/* What each uid holds, for its limits. */
#ifndef QREMAP_DAEMON_USERS_H
#define QREMAP_DAEMON_USERS_H

#include <stdatomic.h>
#include <stdint.h>
#include <uthash.h>

struct holdings {
    uint64_t profiles;
    uint64_t pairs;
};

struct user {
    int64_t uid;
    uint64_t connections;
    uint64_t jobs;
    uint64_t ranks; /* with a history */
    uint64_t snapshots;
    atomic_uint large_snapshots; /* the threads that take them count them */
    size_t buffered_bytes;
    struct holdings stored;   /* saved or not */
    struct holdings unstored; /* imports in progress, and deleted tables that jobs still use */
    UT_hash_handle hh;
};

/* Adds the user to the hash table if need be. */
struct user *users_get(struct user **users, int64_t uid);
void users_destroy(struct user **users);

#endif
