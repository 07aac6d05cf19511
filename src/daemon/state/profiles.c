/* The cache of profiles: finding, loading and evicting. changes.c changes them. */
#include "daemon/state/profiles.h"

#include <assert.h>
#include <malloc.h>
#include <sys/param.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/util.h"

static struct profile *all;  /* by key */
static struct profile *idle; /* those without holds, least recently used first */
static struct holdings idle_total;
static struct event *trim_timer;

/* Tables */

static void destroy_table(void *table)
{
    qlearn_destroy(table);
    malloc_trim(0);
}

void profiles_discard_table(struct qlearn *table)
{
    if (table && qlearn_pair_count(table) >= LARGE_TABLE_PAIRS)
        pool_submit(POOL_HELPERS, destroy_table, NULL, table);
    else
        qlearn_destroy(table);
}

static void free_if_unused(struct live_table *live)
{
    if (live->profile || live->jobs)
        return;
    live->owner->unstored.pairs -= live->unstored_pairs;
    profiles_discard_table(live->learned.table);
    free(live);
}

void live_table_add_job(struct live_table *live)
{
    if (live->jobs++ == 0)
        profile_hold(live->profile);
}

void live_table_remove_job(struct live_table *live)
{
    if (--live->jobs == 0 && live->profile)
        profile_release(live->profile);
    free_if_unused(live);
}

void profile_drop_table(struct profile *profile)
{
    struct live_table *live = profile->live;
    if (!live)
        return;
    if (live->jobs)
        profile_release(profile);
    profile->live = NULL;
    live->unstored_pairs = profile->stored.pairs;
    live->owner->unstored.pairs += live->unstored_pairs;
    live->profile = NULL;
    free_if_unused(live);
}

void profile_set_table(struct profile *profile, struct qlearn *table)
{
    struct live_table *live = profile->live ? profile->live : NEW(struct live_table);
    profiles_discard_table(live->learned.table);
    live->learned.table = table;
    if (service.store.writer)
        qlearn_start_trace(table);
    memcpy(live->learned.memory, profile->stored.memory, sizeof live->learned.memory);
    live->random = (struct random){qlearn_header(table).updates};
    live->profile = profile;
    live->owner = profile->owner;
    profile->live = live;
    store_profile_describe(&profile->stored, table);
}

struct store_profile profile_snapshot(const struct profile *profile)
{
    struct store_profile snapshot = profile->stored;
    if (profile->live)
        memcpy(snapshot.memory, profile->live->learned.memory, sizeof snapshot.memory);
    return snapshot;
}

static size_t table_bytes(const struct store_profile *profile)
{
    return PROFILE_BYTES + MIN(profile->pairs, UINT32_MAX) * PAIR_BYTES;
}

/* Evicting */

/* The profile used last stays, however large it is. */
static bool has_too_many_idle(void)
{
    return idle_total.profiles > IDLE_PROFILES ||
           (idle && idle_total.pairs - idle->prev->stored.pairs > IDLE_PAIRS);
}

void profile_hold(struct profile *profile)
{
    if (profile->holds++ > 0)
        return;
    idle_total.profiles--;
    idle_total.pairs -= profile->stored.pairs;
    DL_DELETE(idle, profile);
}

void profile_release(struct profile *profile)
{
    if (--profile->holds > 0)
        return;
    idle_total.profiles++;
    idle_total.pairs += profile->stored.pairs;
    DL_APPEND(idle, profile);
    if (has_too_many_idle())
        timer_start(trim_timer, 0);
}

/* Of one that is idle, or that only the caller holds. */
static void forget(struct profile *profile)
{
    profile_hold(profile);
    assert(all && idle != profile);
    HASH_DELETE(hh, all, profile);
    profile_drop_table(profile);
    free(profile);
}

static void on_trim(evutil_socket_t fd, short what, void *unused)
{
    (void)fd, (void)what, (void)unused;
    for (int i = 0; i < EVICTIONS_A_TURN && has_too_many_idle(); i++)
        forget(idle);
    if (has_too_many_idle())
        timer_start(trim_timer, 0);
}

/* Frees tables here and now, however long that takes: a request is waiting for the room. */
static bool evict_for_room(void)
{
    size_t freed = 0;
    for (; idle && freed < MEMORY_UNCHECKED_BYTES; forget(idle)) {
        freed += table_bytes(&idle->stored);
        if (idle->live) {
            qlearn_destroy(idle->live->learned.table);
            idle->live->learned.table = NULL;
        }
    }
    return freed > 0;
}

/* Loading */

static const char does_not_fit[] = "does not fit in memory";

struct loading {
    struct profile *profile; /* the thread only reads its key */
    bool may_take_long;
    bool found;
    struct store_profile stored;
    struct qlearn *table;
    struct qlearn_fault fault;
};

static bool is_large(const struct store_profile *profile)
{
    return profile->pairs >= LARGE_TABLE_PAIRS;
}

static enum memory_use table_use(const struct store_profile *profile)
{
    return is_large(profile) ? MEMORY_BULK : MEMORY_ORDINARY;
}

static void read_profile(void *argument)
{
    struct loading *loading = argument;
    const struct store_profile *stored = &loading->stored;
    loading->found =
        store_find_profile(&pool_reader, &loading->profile->stored.key, &loading->stored);
    if (!loading->found || (is_large(stored) && !loading->may_take_long))
        return;
    if (memory_reserve(table_bytes(stored), table_use(stored))) {
        loading->table = store_load_table(&pool_reader, stored, &loading->fault);
        memory_release(table_bytes(stored));
    } else {
        loading->fault = (struct qlearn_fault){"table", does_not_fit};
    }
}

static void on_loaded(void *argument, const char *error)
{
    struct loading *loading = argument;
    struct profile *profile = loading->profile;
    if (!error && is_large(&loading->stored) && !loading->may_take_long) {
        loading->may_take_long = true;
        pool_submit(POOL_COPIERS, read_profile, on_loaded, loading);
        return;
    }
    struct waiter *waiter, *next;
    DL_FOREACH_SAFE (profile->waiters, waiter, next) {
        waiter->wake(waiter->context, error);
        free(waiter);
    }
    profile->waiters = NULL;
    if (loading->found) {
        profile->exists = true;
        profile->stored = loading->stored;
        profile->fault = loading->fault;
    }
    if (loading->table)
        profile_set_table(profile, loading->table);
    if (error)
        forget(profile);
    else
        profile_release(profile);
    free(loading);
}

static size_t key_length(const struct store_key *key)
{
    return offsetof(struct store_key, name) + strlen(key->name);
}

static struct profile *find(const struct store_key *key)
{
    struct profile *profile;
    size_t length = key_length(key);
    HASH_FIND(hh, all, key, length, profile);
    return profile;
}

static struct profile *start_loading(const struct store_key *key)
{
    struct profile *profile = NEW(struct profile);
    *profile = (struct profile){.stored.key = *key, .owner = service_user(key->owner), .holds = 1};
    size_t length = key_length(key);
    HASH_ADD(hh, all, stored.key, length, profile);
    struct loading *loading = NEW(struct loading);
    loading->profile = profile;
    pool_submit(POOL_READERS, read_profile, on_loaded, loading);
    return profile;
}

/* A reader's thread cannot evict, so a table that it found no room for may fit after all. */
static bool fits_by_now(const struct profile *profile)
{
    if (profile->fault.reason != does_not_fit || profile->holds > 1)
        return false;
    bool fits = memory_available(table_bytes(&profile->stored) + LOADING_BYTES,
                                 table_use(&profile->stored));
    if (!fits)
        memory_refuse();
    return fits;
}

struct profile *profiles_get(const struct store_key *key, wake_fn *wake, void *context)
{
    struct profile *profile = find(key);
    if (profile && !profile->waiters) {
        profile_hold(profile);
        if (!fits_by_now(profile))
            return profile;
        forget(profile);
        profile = NULL;
    }
    if (!profile)
        profile = start_loading(key);
    struct waiter *waiter = NEW(struct waiter);
    *waiter = (struct waiter){.wake = wake, .context = context};
    DL_APPEND(profile->waiters, waiter);
    return NULL;
}

uint64_t profiles_live_jobs(const struct store_key *key)
{
    const struct profile *profile = find(key);
    return profile && profile->live ? profile->live->jobs : 0;
}

void profiles_start(void)
{
    trim_timer = must(evtimer_new(service.base, on_trim, NULL));
    memory_set_evictor(evict_for_room);
}

void profiles_stop(void)
{
    while (evict_for_room())
        continue;
    event_free(trim_timer);
}
