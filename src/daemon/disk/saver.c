/* Decides when a batch is written, writes it, and tells those who wait. */
#include "daemon/disk/saver.h"

#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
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
struct batch {
    struct slice *slices;
    size_t staged_pairs;
    struct change *changes;
    bool sweeps; /* it has discarded pairs to delete, if nothing else */
};

static struct saver {
    struct event *timer;
    bool busy;    /* the thread owns the store, and the members from `batch` on */
    bool overdue; /* the timer fired meanwhile */
    bool refused;

    struct batch open; /* this becomes number `batches + 1` */
    uint64_t batches;
    uint64_t attempts;
    struct waiter *waiters;
    char error[STORE_ERROR_SIZE];

    struct batch batch;
    bool has_discarded;
    const char *conflict;
} saver;

/* Batches */

static bool has_work(const struct batch *batch)
{
    return batch->slices || batch->changes || batch->sweeps;
}

static void seal_change(struct change *change)
{
    struct profile *profile = change->profile;
    memory_release(change->reserved);
    profile->change = NULL;
    change->exists = profile->exists;
    change->max_pairs = service.settings.max_pairs;
    change->stored = profile_snapshot(profile);
    if (!profile->live)
        return;
    change->trace = qlearn_take_trace(profile->live->learned.table);
    store_take_changed(profile->live->learned.table, &change->learned);
    must(change->learned.items);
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
    const struct store_key *key = &change->stored.key;
    store_log_change(store, kind_of(change), &change->stored, change->trace, change->jobs);
    if (change->deleted) {
        store_replace_pairs(store, key, STORE_NO_STAGE);
        store_delete_profile(store, key);
    }
    if (!change->exists)
        return;
    store_save_profile(store, &change->stored);
    if (change->replaced)
        store_replace_pairs(store, key, change->stage);
    store_save_changed(store, key, change->learned);
    for (const struct store_job *job = change->jobs; job; job = job->next)
        store_save_job(store, job);
    if (change->jobs)
        store_trim_jobs(store, key);
    store_trim_history(store, key->owner, change->max_pairs);
}

static void write_batch(void *writer)
{
    store_begin_write(writer);
    if (service.saving.commits == 0) /* any stage is an earlier process's */
        store_discard_all_stages(writer);
    for (const struct slice *slice = saver.batch.slices; slice; slice = slice->next) {
        if (slice->count > 0)
            store_stage_pairs(writer, slice->stage, slice->pairs, slice->count);
        else
            store_discard_stage(writer, slice->stage);
    }
    for (const struct change *change = saver.batch.changes; change; change = change->next)
        write_change(writer, change);
    saver.has_discarded = store_sweep(writer, SWEEP_PAIRS);
    saver.conflict = store_share(writer);
    store_end(writer);
}

static void release_batch(struct batch *batch)
{
    struct slice *slice, *next_slice;
    DL_FOREACH_SAFE (batch->slices, slice, next_slice)
        free(slice);
    struct change *change, *next;
    DL_FOREACH_SAFE (batch->changes, change, next) {
        service.saving.unsaved--;
        profile_release(change->profile);
        while (change->jobs)
            store_drop_job(&change->jobs);
        free(change->learned.items);
        free(change->trace.words);
        free(change);
    }
    *batch = (struct batch){0};
}

/* When they are written */

static void wake_waiters(void)
{
    const char *error = service.saving.error;
    struct waiter *waiter;
    while ((waiter = saver.waiters) && (error ? saver.refused || waiter->attempt <= saver.attempts
                                              : waiter->batch <= saver.batches)) {
        DL_DELETE(saver.waiters, waiter);
        waiter->wake(waiter->context, error);
        free(waiter);
    }
}

static void note_failure(struct store *store)
{
    if (!service.saving.error || strcmp(saver.error, store->error) != 0)
        log_error("cannot save to %s: %s; advice goes on, and saving will be retried", store->path,
                  store->error);
    snprintf(saver.error, sizeof saver.error, "%s", store->error);
    service.saving.error = saver.error;
    service.saving.failures++;
}

static void note_success(struct store *store)
{
    if (service.saving.error) {
        log_line(LOG_NOTICE, "saving to %s works again", store->path);
        saver.overdue = true;
    }
    service.saving.error = NULL;
    service.saving.conflict = saver.conflict;
    service.saving.commits++;
    service.saving.bytes = store->bytes;
    service.saving.last_commit = clock_date();
    release_batch(&saver.batch);
    saver.open.sweeps = saver.has_discarded;
}

static void plan_next(void)
{
    if (saver.waiters || ((saver.overdue || saver.open.sweeps) && !has_work(&saver.batch)))
        timer_start(saver.timer, 0);
    else if (has_work(&saver.batch))
        timer_start(saver.timer, SAVE_RETRY_MS);
    saver.busy = saver.overdue = false;
}

static void on_written(void *writer, const char *unused)
{
    (void)unused;
    if (service.store.failure)
        note_failure(writer);
    else
        note_success(writer);
    wake_waiters();
    plan_next();
}

/* An import that has filled the disk and given up must not keep all else from being saved. */
static void empty_discarded_slices(void)
{
    for (const struct slice *discard = saver.open.slices; discard; discard = discard->next)
        for (struct slice *slice = saver.batch.slices; slice && discard->count == 0;
             slice = slice->next)
            if (slice->stage == discard->stage)
                slice->count = 0;
}

static void on_timer(evutil_socket_t fd, short what, void *writer)
{
    (void)fd, (void)what;
    if (saver.refused) {
        wake_waiters();
        return;
    }
    saver.overdue = saver.busy;
    if (saver.busy || (!has_work(&saver.batch) && !has_work(&saver.open)))
        return;
    if (!has_work(&saver.batch)) {
        saver.batch = saver.open;
        saver.open = (struct batch){0};
        saver.batches++;
        for (struct change *change = saver.batch.changes; change; change = change->next)
            seal_change(change);
    }
    empty_discarded_slices();
    saver.attempts++;
    saver.busy = true;
    pool_submit(POOL_SAVER, write_batch, on_written, writer);
}

static void start_soon(void)
{
    if (!evtimer_pending(saver.timer, NULL))
        timer_start(saver.timer, SAVE_DELAY_MS);
}

struct change *saver_change(struct profile *profile)
{
    if (!profile->change) {
        profile->change = NEW(struct change);
        profile->change->profile = profile;
        profile_hold(profile);
        DL_APPEND(saver.open.changes, profile->change);
        service.saving.unsaved++;
        start_soon();
    }
    return profile->change;
}

void saver_stage(uint64_t stage, const struct store_pair *pairs, size_t count)
{
    struct slice *slice = must(malloc(sizeof *slice + count * sizeof *pairs));
    *slice = (struct slice){.stage = stage, .count = count};
    if (count > 0)
        memcpy(slice->pairs, pairs, count * sizeof *pairs);
    DL_APPEND(saver.open.slices, slice);
    saver.open.staged_pairs += count;
    if (saver_staging_is_full() && !service.saving.error)
        timer_start(saver.timer, 0);
    else
        start_soon();
}

void saver_discard_stage(uint64_t stage)
{
    saver_stage(stage, NULL, 0);
}

bool saver_staging_is_full(void)
{
    return saver.open.staged_pairs >= STAGED_PAIRS;
}

/* Starts from the timer, so that all the requests of this turn share one commit. */
bool saver_wait(wake_fn *wake, void *context)
{
    if (!has_work(&saver.open) && !has_work(&saver.batch))
        return false;
    if (!saver.waiters && !saver.busy)
        timer_start(saver.timer, 0);
    struct waiter *waiter = NEW(struct waiter);
    *waiter = (struct waiter){wake, context, .batch = saver.batches + has_work(&saver.open),
                              .attempt = saver.attempts + 1};
    DL_APPEND(saver.waiters, waiter);
    return true;
}

/* Starting and stopping */

static void check_database(void *writer)
{
    store_check(writer);
}

/* A check that could not finish is no verdict. */
static void on_checked(void *writer, const char *unused)
{
    (void)writer, (void)unused;
    saver.refused = service.store.failure == STORE_REFUSED;
    if (saver.refused) {
        service.saving.error = service.store.error;
        log_error("cannot use the database %s: %s", service.store.path, service.saving.error);
        event_base_loopbreak(service.base);
    }
    plan_next();
}

void saver_start(bool has_leftovers)
{
    saver = (struct saver){.busy = true, .open.sweeps = has_leftovers};
    service.saving = (struct saver_health){.bytes = service.store.bytes};
    saver.timer = must(evtimer_new(service.base, on_timer, &service.store));
    pool_submit(POOL_SAVER, check_database, on_checked, &service.store);
}

static bool save_all(void)
{
    uint64_t give_up_at = service.saving.failures + FINAL_SAVE_ATTEMPTS;
    while (service.saving.unsaved && !saver.refused && service.saving.failures < give_up_at) {
        if (!saver.busy)
            on_timer(-1, EV_TIMEOUT, &service.store);
        event_base_loop(service.base, EVLOOP_ONCE);
    }
    return !service.saving.unsaved;
}

void saver_flush(void)
{
    if (!save_all() && store_rescue(&service.store))
        save_all();
}

enum store_status saver_stop(void)
{
    enum store_status status = saver.refused ? STORE_REFUSED : STORE_OK;
    if (service.saving.unsaved && !saver.refused) {
        log_error("giving up: the latest changes are not saved: %s", saver.error);
        status = STORE_FAILED;
    }
    release_batch(&saver.batch);
    release_batch(&saver.open);
    event_free(saver.timer);
    return status;
}
