/*
 * Writes changes to the database in batches, on a thread of its own. A batch that fails is kept
 * and tried again; later changes wait in their profiles, so a long fault costs no more memory.
 */
#ifndef QREMAP_DAEMON_SAVER_H
#define QREMAP_DAEMON_SAVER_H

#include <event2/event.h>

#include "daemon/disk/waiter.h"
#include "store/detached.h"

/* What has happened to one profile since the last batch, in the order in which it is written. */
struct change {
    bool deleted;
    bool replaced; /* its stored pairs give way to those of `stage` */
    bool only_new; /* it is an import that may replace nothing */
    uint64_t stage;
    bool exists;
    struct store_profile profile;
    struct pair_list learned;
    struct qlearn_trace trace; /* the updates behind those, in a private daemon */
    struct finished_job *jobs;
    size_t job_count;
    uint64_t max_pairs; /* the owner's limit, which the history shares */

    void (*seal)(struct change *change);    /* its batch is leaving: fill in the rest */
    void (*release)(struct change *change); /* written at last, or the daemon is ending */
    struct change *prev, *next;
};

struct saver_health {
    const char *error; /* NULL while all is well */
    uint64_t commits;
    uint64_t failures;
    uint64_t unsaved; /* changes */
    uint64_t bytes;
    double last_commit; /* a date, or 0 */
};

struct saver;

/*
 * Takes over the writing connection and begins by checking the database. If that is corrupt, it
 * breaks the event loop and never writes. Otherwise it removes any detached pairs that are left
 * over. NULL, with errno set, on failure.
 */
struct saver *saver_create(struct event_base *base, struct store *store, bool has_leftovers);

/* Runs the event loop until all is saved or that has failed several times. */
enum store_status saver_destroy(struct saver *saver);

void saver_add(struct saver *saver, struct change *change);

/* Makes the change an import that may replace nothing. The next waiter hears if it is refused. */
void saver_only_if_new(struct saver *saver, struct change *change);

/* An import's pairs are written ahead of its commit, so that no batch takes long. */
uint64_t saver_new_stage(struct saver *saver);
void saver_stage(struct saver *saver, uint64_t stage, const struct store_pair *pairs, size_t count);
void saver_discard_stage(struct saver *saver, uint64_t stage);

/* Whether further pairs should wait for the disk. */
bool saver_staging_is_full(const struct saver *saver);

/*
 * False if all changes so far are on disk. Otherwise saves them now, and wakes the waiter when
 * that has succeeded or failed.
 */
bool saver_wait(struct saver *saver, struct waiter *waiter);

const struct saver_health *saver_health(const struct saver *saver);

#endif
