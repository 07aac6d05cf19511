/* The profiles in memory: loaded when first named, and dropped when saved and long unused. */
#ifndef QREMAP_DAEMON_PROFILES_H
#define QREMAP_DAEMON_PROFILES_H

#include "daemon/disk/saver.h"
#include "daemon/state/service.h"
#include "daemon/state/users.h"

/* What jobs learn into. It outlives a profile that is deleted under them. */
struct model {
    struct advisor_profile learned;
    struct profile *profile; /* NULL once deleted */
    uint64_t jobs;
    struct random random; /* for `choose` */
};

/* A name of one user, whether or not there is a profile by that name. */
struct profile {
    struct store_profile stored; /* kept up to date, but for the memory */
    struct user *owner;
    bool exists;
    struct model *model;       /* NULL if it does not exist, or cannot be used */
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

/*
 * NULL while it is being loaded: ask again once the waiter is woken. The pointer lasts until
 * control returns to the event loop, or until the release that matches a profile_hold.
 */
struct profile *profiles_get(struct profiles *profiles, const struct store_key *key,
                             struct waiter *waiter);

/* The number of live jobs, without loading anything. */
uint64_t profiles_live_jobs(const struct profiles *profiles, const struct store_key *key);

/* Frees a table, off the event loop if that takes long. Accepts NULL. */
void profiles_discard_table(struct profiles *profiles, struct qlearn *table);

void profile_hold(struct profile *profile);
void profile_release(struct profile *profile);

/* Call after anything was learned. */
void profile_changed(struct profile *profile);

/* What the store would hold if the profile were saved now. */
struct store_profile profile_snapshot(const struct profile *profile);

/*
 * Creates the profile or replaces its contents. Takes over the table, and `pairs`, a heap array
 * with all of the table's records.
 */
void profile_replace(struct profile *profile, const struct store_profile *contents,
                     struct qlearn *table, struct store_pair *pairs);

/* Creates or resets it as an empty table. False when out of memory. */
bool profile_start_afresh(struct profile *profile, uint32_t encoding,
                          const struct qlearn_params *params);

void profile_delete(struct profile *profile);

/* Takes over a finished job, for the history. */
void profile_add_history(struct profile *profile, struct finished_job *job);

/* For the cache: gives it a model with this table and the stored memory, or takes that away. */
void profile_set_table(struct profile *profile, struct qlearn *table);
void profile_drop_model(struct profile *profile);

void model_add_job(struct model *model);
void model_remove_job(struct profiles *profiles, struct model *model);

#endif
