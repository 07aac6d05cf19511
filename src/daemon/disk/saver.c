/* Decides when a batch is written, writes it, and tells those who wait. */
#include "daemon/disk/saver.h"

#include <stdio.h>
#include <string.h>
#include <utlist.h>

#include "daemon/disk/pool.h"
#include "daemon/limits.h"
#include "daemon/util.h"
#include "store/runs/private.h"

/* Pairs to add to a stage. None at all discards it. */
struct slice {
    uint64_t stage;
    size_t count;
    struct slice *prev, *next;
    struct store_pair pairs[];
};

/* What one transaction writes. */
struct transaction {
    struct slice *slices;
    size_t staged_pairs;
    struct change *changes;
    bool sweeps;         /* it has discarded pairs to delete, if nothing else */
    bool importer_comes; /* to wait for it */
};

struct saver {
    struct event_base *base;
    struct pool *pool;
    struct event *timer;
    bool busy;    /* the thread owns the store, the batch and `outcome` */
    bool overdue; /* the timer fired meanwhile */
    bool refused;

    struct transaction open; /* this becomes batch `batches + 1` */
    uint64_t stages;
    uint64_t batches;
    uint64_t attempts;
    struct waiter *waiters;
    struct saver_health health;
    char error[STORE_ERROR_SIZE];

    struct task task;
    struct store *store;
    struct transaction batch;
    bool has_leftovers;
    bool has_discarded;
    enum store_status outcome;
    const char *conflict;
};

static bool has_work(const struct transaction *batch)
{
    return batch->slices || batch->changes || batch->sweeps;
}

static enum store_change kind_of(const struct change *change)
{
    if (!change->exists)
        return STORE_DELETED;
    if (change->only_new)
        return STORE_ADDED;
    return change->replaced ? STORE_REPLACED : STORE_LEARNED;
}

static void write_change(struct store *store, const struct change *change)
{
    const struct store_key *key = &change->profile.key;
    store_log_change(store, kind_of(change), &change->profile, change->trace, change->jobs);
    if (change->deleted) {
        store_replace_pairs(store, key, STORE_NO_STAGE);
        store_delete_profile(store, key);
    }
    if (!change->exists)
        return;
    store_save_profile(store, &change->profile);
    if (change->replaced)
        store_replace_pairs(store, key, change->stage);
    store_save_changed(store, key, change->learned);
    const struct finished_job *job;
    DL_FOREACH (change->jobs, job)
        store_save_job(store, &job->stored);
    if (change->jobs)
        store_trim_jobs(store, key);
    store_trim_history(store, key->owner, change->max_pairs);
}

static void write_batch(struct task *task, unsigned thread)
{
    (void)thread;
    struct saver *saver = CONTAINER_OF(task, struct saver, task);
    store_begin_write(saver->store);
    if (saver->has_leftovers)
        store_discard_all_stages(saver->store);
    const struct slice *slice;
    DL_FOREACH (saver->batch.slices, slice) {
        if (slice->count > 0)
            store_stage_pairs(saver->store, slice->stage, slice->pairs, slice->count);
        else
            store_discard_stage(saver->store, slice->stage);
    }
    const struct change *change;
    DL_FOREACH (saver->batch.changes, change)
        write_change(saver->store, change);
    saver->has_discarded = store_sweep(saver->store, SWEEP_PAIRS);
    saver->conflict = store_share(saver->store);
    saver->outcome = store_end(saver->store) ? STORE_OK : STORE_FAILED;
}

static void start_in(struct saver *saver, long delay_ms)
{
    struct timeval delay = milliseconds(delay_ms);
    evtimer_add(saver->timer, &delay);
}

static void release_batch(struct saver *saver, struct transaction *batch)
{
    struct transaction done = *batch;
    *batch = (struct transaction){0};
    struct slice *slice, *next_slice;
    DL_FOREACH_SAFE (done.slices, slice, next_slice)
        free(slice);
    struct change *change, *next;
    DL_FOREACH_SAFE (done.changes, change, next) {
        saver->health.unsaved--;
        change->release(change);
    }
}

/* A failure counts only for those who came before the attempt began: the fault may be over. */
static void wake_waiters(struct saver *saver)
{
    const char *error = saver->health.error;
    struct waiter *waiter;
    while ((waiter = saver->waiters) &&
           (error ? saver->refused || waiter->attempt <= saver->attempts
                  : waiter->batch <= saver->batches)) {
        DL_DELETE(saver->waiters, waiter);
        waiter->conflict = waiter->imports ? saver->conflict : NULL;
        waiter->wake(waiter, error);
    }
}

static void note_failure(struct saver *saver)
{
    const char *error = store_error(saver->store);
    if (!saver->health.error || strcmp(saver->error, error) != 0)
        log_error("cannot save to %s: %s; advice goes on, and saving will be retried",
                  store_path(saver->store), error);
    snprintf(saver->error, sizeof saver->error, "%s", error);
    saver->health.error = saver->error;
    saver->health.failures++;
}

static void note_success(struct saver *saver)
{
    if (saver->health.error) {
        log_line(LOG_NOTICE, "saving to %s works again", store_path(saver->store));
        saver->overdue = true;
    }
    saver->health.error = NULL;
    saver->health.commits++;
    saver->health.bytes = store_bytes(saver->store);
    saver->health.last_commit = clock_date();
    release_batch(saver, &saver->batch);
    saver->has_leftovers = false;
    saver->open.sweeps = saver->has_discarded;
}

static void plan_next(struct saver *saver)
{
    if (saver->waiters || ((saver->overdue || saver->open.sweeps) && !has_work(&saver->batch)))
        start_in(saver, 0);
    else if (has_work(&saver->batch))
        start_in(saver, SAVE_RETRY_MS);
    saver->overdue = false;
}

static void on_written(struct task *task)
{
    struct saver *saver = CONTAINER_OF(task, struct saver, task);
    saver->busy = false;
    if (saver->outcome == STORE_OK)
        note_success(saver);
    else
        note_failure(saver);
    wake_waiters(saver);
    plan_next(saver);
}

/* An import that has filled the disk and given up must not keep all else from being saved. */
static void empty_discarded_slices(struct saver *saver)
{
    struct slice *discard, *slice;
    DL_FOREACH (saver->open.slices, discard) {
        for (slice = saver->batch.slices; slice && discard->count == 0; slice = slice->next)
            if (slice->stage == discard->stage)
                slice->count = 0;
    }
}

static void on_timer(evutil_socket_t fd, short what, void *argument)
{
    (void)fd, (void)what;
    struct saver *saver = argument;
    if (saver->refused) {
        wake_waiters(saver);
        return;
    }
    saver->overdue = saver->busy;
    if (saver->busy || (!has_work(&saver->batch) && !has_work(&saver->open)))
        return;
    if (!has_work(&saver->batch)) {
        saver->batch = saver->open;
        saver->open = (struct transaction){0};
        saver->batches++;
        struct change *change;
        DL_FOREACH (saver->batch.changes, change)
            change->seal(change);
    }
    empty_discarded_slices(saver);
    saver->attempts++;
    saver->busy = true;
    saver->task = (struct task){.work = write_batch, .done = on_written};
    pool_submit(saver->pool, &saver->task);
}

static void start_soon(struct saver *saver)
{
    if (!evtimer_pending(saver->timer, NULL))
        start_in(saver, SAVE_DELAY_MS);
}

void saver_add(struct saver *saver, struct change *change)
{
    start_soon(saver);
    DL_APPEND(saver->open.changes, change);
    saver->health.unsaved++;
}

void saver_only_if_new(struct saver *saver, struct change *change)
{
    change->only_new = !change->deleted;
    saver->open.importer_comes = true;
}

uint64_t saver_new_stage(struct saver *saver)
{
    return ++saver->stages;
}

void saver_stage(struct saver *saver, uint64_t stage, const struct store_pair *pairs, size_t count)
{
    struct slice *slice = must(malloc(sizeof *slice + count * sizeof *pairs));
    *slice = (struct slice){.stage = stage, .count = count};
    if (count > 0)
        memcpy(slice->pairs, pairs, count * sizeof *pairs);
    DL_APPEND(saver->open.slices, slice);
    saver->open.staged_pairs += count;
    if (saver->open.staged_pairs >= STAGED_PAIRS && !saver->health.error)
        start_in(saver, 0);
    else
        start_soon(saver);
}

void saver_discard_stage(struct saver *saver, uint64_t stage)
{
    saver_stage(saver, stage, NULL, 0);
}

bool saver_staging_is_full(const struct saver *saver)
{
    return saver->open.staged_pairs >= STAGED_PAIRS;
}

/* Starts from the timer, so that all the requests of this turn share one commit. */
bool saver_wait(struct saver *saver, struct waiter *waiter)
{
    if (!has_work(&saver->open) && !has_work(&saver->batch))
        return false;
    waiter->batch = saver->batches + has_work(&saver->open);
    waiter->attempt = saver->attempts + 1;
    waiter->imports = saver->open.importer_comes;
    saver->open.importer_comes = false;
    if (!saver->waiters && !saver->busy)
        start_in(saver, 0);
    DL_APPEND(saver->waiters, waiter);
    return true;
}

const struct saver_health *saver_health(const struct saver *saver)
{
    return &saver->health;
}

static void check_database(struct task *task, unsigned thread)
{
    (void)thread;
    struct saver *saver = CONTAINER_OF(task, struct saver, task);
    saver->outcome = store_check(saver->store);
}

/* A check that could not finish is no verdict. */
static void on_checked(struct task *task)
{
    struct saver *saver = CONTAINER_OF(task, struct saver, task);
    saver->busy = false;
    saver->refused = saver->outcome == STORE_REFUSED;
    if (saver->refused) {
        saver->health.error = store_error(saver->store);
        log_error("cannot use the database %s: %s", store_path(saver->store), saver->health.error);
        event_base_loopbreak(saver->base);
    }
    plan_next(saver);
}

struct saver *saver_create(struct event_base *base, struct store *store, bool has_leftovers)
{
    struct pool *pool = pool_create(base, 1);
    if (!pool)
        return NULL;
    struct saver *saver = NEW(struct saver);
    *saver = (struct saver){.base = base, .pool = pool, .store = store, .busy = true};
    saver->open.sweeps = saver->has_leftovers = has_leftovers;
    saver->health.bytes = store_bytes(store);
    saver->timer = must(evtimer_new(base, on_timer, saver));
    saver->task = (struct task){.work = check_database, .done = on_checked};
    pool_submit(pool, &saver->task);
    return saver;
}

static bool save_all(struct saver *saver)
{
    uint64_t give_up_at = saver->health.failures + FINAL_SAVE_ATTEMPTS;
    while (saver->health.unsaved && !saver->refused && saver->health.failures < give_up_at) {
        if (!saver->busy)
            on_timer(-1, EV_TIMEOUT, saver);
        event_base_loop(saver->base, EVLOOP_ONCE);
    }
    return !saver->health.unsaved;
}

enum store_status saver_destroy(struct saver *saver)
{
    if (!save_all(saver) && store_rescue(saver->store))
        save_all(saver);
    store_abandon_check(saver->store);
    pool_destroy(saver->pool);
    enum store_status status = saver->refused ? STORE_REFUSED : STORE_OK;
    if (saver->health.unsaved && !saver->refused) {
        log_error("giving up: the latest changes are not saved: %s", saver->error);
        status = STORE_FAILED;
    }
    release_batch(saver, &saver->batch);
    release_batch(saver, &saver->open);
    event_free(saver->timer);
    free(saver);
    return status;
}
