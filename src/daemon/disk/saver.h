/*
 * Writes changes to the database in batches, on a thread of its own. A batch that fails is kept
 * and tried again; later changes wait in their profiles, so a long fault costs no more memory.
 */
#ifndef QREMAP_DAEMON_SAVER_H
#define QREMAP_DAEMON_SAVER_H

#include "daemon/state/profiles.h"
#include "store/detached.h"

/* What has happened to one profile since the last batch, in the order in which it is written. */
struct change {
    struct profile *profile;
    bool deleted;
    bool replaced; /* its stored pairs give way to those of `stage` */
    bool only_new; /* it is an import that may replace nothing */
    uint64_t stage;
    struct store_job *jobs;
    size_t job_count;
    size_t reserved; /* memory for `learned`, which cannot be done without */

    /* Copied from the profile when the batch leaves */
    bool exists;
    struct store_profile stored;
    struct pair_list learned;
    struct qlearn_trace trace; /* the updates behind those, in a private daemon */
    uint64_t max_pairs;        /* the owner's limit, which the history shares */
    struct change *prev, *next;
};

/*
 * Takes over service.store and begins by checking the database. If that is corrupt, it breaks the
 * event loop and never writes. Otherwise it removes what an unfinished import or deletion has left.
 */
void saver_start(bool has_leftovers);

/* Runs the event loop until all is saved or that has failed several times. */
void saver_flush(void);

/* Once its thread has ended. Tells whether all was saved. */
enum store_status saver_stop(void);

/* The profile's part of the next batch. */
struct change *saver_change(struct profile *profile);

/* An import's pairs are written ahead of its commit, so that no batch takes long. */
void saver_stage(uint64_t stage, const struct store_pair *pairs, size_t count);
void saver_discard_stage(uint64_t stage);

/* Whether further pairs should wait for the disk. */
bool saver_staging_is_full(void);

/*
 * False if all changes so far are on disk. Otherwise saves them now, and calls `wake` when that has
 * succeeded or failed. Waiters are woken in the order in which they came.
 */
bool saver_wait(wake_fn *wake, void *context);

#endif
