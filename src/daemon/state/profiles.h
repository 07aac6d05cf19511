/* The profiles in memory: loaded when first named, and dropped when saved and long unused. */
#ifndef QREMAP_DAEMON_PROFILES_H
#define QREMAP_DAEMON_PROFILES_H

#include "daemon/disk/saver.h"
#include "daemon/state/service.h"
#include "daemon/state/users.h"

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

    /* Private */
    struct profiles *profiles;
    struct loading *loading;
    struct change *change; /* NULL while nothing has changed since the last batch */
    uint64_t holds;
    uint64_t idle_pairs;
    struct profile *prev, *next; /* among the idle ones */
    UT_hash_handle hh;
};

struct profiles {
    struct service *service;
    struct profile *all;  /* by key */
    struct profile *idle; /* those without holds, least recently used first */
    struct holdings idle_total;
    struct event *trim;
};

struct profiles *profiles_create(struct service *service);
void profiles_destroy(struct profiles *profiles);

/* Held for the caller. NULL while it is being loaded: ask again once the waiter is woken. */
struct profile *profiles_get(struct profiles *profiles, const struct store_key *key,
                             struct waiter *waiter);

/* The number of live jobs, without loading anything. */
uint64_t profiles_live_jobs(const struct profiles *profiles, const struct store_key *key);

/* Frees a table, off the event loop if that takes long. Accepts NULL. */
void profiles_discard_table(struct profiles *profiles, struct qlearn *table);

void profile_hold(struct profile *profile);
void profile_release(struct profile *profile);

/* What the store would hold if the profile were saved now. */
struct store_profile profile_snapshot(const struct profile *profile);

/* Gives it this table and the stored memory, or takes them away. Neither is saved. */
void profile_set_table(struct profile *profile, struct qlearn *table);
void profile_drop_table(struct profile *profile);

void live_table_add_job(struct live_table *live);
void live_table_remove_job(struct profiles *profiles, struct live_table *live);

#endif
