/* The profiles in memory: loaded when first named, and dropped when saved and long unused. */
#ifndef QREMAP_DAEMON_PROFILES_H
#define QREMAP_DAEMON_PROFILES_H

#include "daemon/disk/pool.h"
#include "daemon/state/service.h"

/* What jobs learn into. It outlives a profile that is deleted under them. */
struct live_table {
    struct advisor_profile learned;
    struct profile *profile; /* NULL once deleted */
    struct user *owner;
    uint64_t unstored_pairs; /* charged to the owner since then */
    uint64_t jobs;
    struct random random; /* for `choose` */
};

/* A name of one user, whether or not there is a profile by that name. */
struct profile {
    struct store_profile stored; /* kept up to date, but for the memory */
    struct user *owner;
    bool exists;
    struct live_table *live;   /* NULL if it does not exist, or cannot be used */
    struct qlearn_fault fault; /* why it cannot be used */
    struct change *change;     /* NULL while nothing has changed since the last batch */

    /* Private */
    struct waiter *waiters; /* NULL once it is loaded */
    uint64_t holds;
    struct profile *prev, *next; /* among the idle ones */
    UT_hash_handle hh;
};

void profiles_start(void);
void profiles_stop(void);

/* Held for the caller. NULL while it is being loaded: ask again after `wake`. */
struct profile *profiles_get(const struct store_key *key, wake_fn *wake, void *context);

/* The number of live jobs, without loading anything. */
uint64_t profiles_live_jobs(const struct store_key *key);

/* Frees a table, off the event loop if that takes long. Accepts NULL. */
void profiles_discard_table(struct qlearn *table);

/* Only a profile that is held may change. */
void profile_hold(struct profile *profile);
void profile_release(struct profile *profile);

/* What the store would hold if the profile were saved now. */
struct store_profile profile_snapshot(const struct profile *profile);

/* Gives it this table and the stored memory, or takes them away. Neither is saved. */
void profile_set_table(struct profile *profile, struct qlearn *table);
void profile_drop_table(struct profile *profile);

void live_table_add_job(struct live_table *live);
void live_table_remove_job(struct live_table *live);

#endif
