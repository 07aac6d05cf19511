/* The cache of profiles: finding, loading and evicting. changes.c changes them. */
#include "daemon/state/profiles.h"

#include <assert.h>
#include <malloc.h>
#include <sys/param.h>
#include <utlist.h>

#include "daemon/disk/readers.h"
#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/util.h"
#include "store/runs/private.h"

static const char does_not_fit[] = "does not fit in memory";

struct loading {
    struct reading reading;
    struct profile *profile;
    struct waiter *waiters;

    struct store_key key;
    bool may_take_long;
    bool found;
    struct store_profile stored;
    struct qlearn *table;
    struct qlearn_fault fault;
};

struct disposal {
    struct task task;
    struct qlearn *table;
};

static void destroy_table(struct task *task, unsigned thread)
{
    (void)thread;
    qlearn_destroy(CONTAINER_OF(task, struct disposal, task)->table);
    malloc_trim(0);
}

static void free_disposal(struct task *task)
{
    free(CONTAINER_OF(task, struct disposal, task));
}

void profiles_discard_table(struct profiles *profiles, struct qlearn *table)
{
    if (!table || qlearn_pair_count(table) < LARGE_TABLE_PAIRS) {
        qlearn_destroy(table);
        return;
    }
    struct disposal *disposal = NEW(struct disposal);
    *disposal = (struct disposal){{.work = destroy_table, .done = free_disposal}, table};
    pool_submit(profiles->service->helpers, &disposal->task);
}

static void free_if_unused(struct profiles *profiles, struct live_table *live)
{
    if (live->profile || live->jobs)
        return;
    live->owner->unstored.pairs -= live->unstored_pairs;
    profiles_discard_table(profiles, live->learned.table);
    free(live);
}

void live_table_add_job(struct live_table *live)
{
    if (live->jobs++ == 0)
        profile_hold(live->profile);
}

void live_table_remove_job(struct profiles *profiles, struct live_table *live)
{
    if (--live->jobs == 0 && live->profile)
        profile_release(live->profile);
    free_if_unused(profiles, live);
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
    free_if_unused(profile->profiles, live);
}

void profile_set_table(struct profile *profile, struct qlearn *table)
{
    struct live_table *live = profile->live ? profile->live : NEW(struct live_table);
    profiles_discard_table(profile->profiles, live->learned.table);
    live->learned.table = table;
    if (store_is_private(profile->profiles->service->store))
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

static void add_idle(struct profile *profile)
{
    struct profiles *profiles = profile->profiles;
    profile->idle_pairs = profile->stored.pairs;
    profiles->idle_total.profiles++;
    profiles->idle_total.pairs += profile->idle_pairs;
    DL_APPEND(profiles->idle, profile);
}

static void remove_idle(struct profile *profile)
{
    struct profiles *profiles = profile->profiles;
    profiles->idle_total.profiles--;
    profiles->idle_total.pairs -= profile->idle_pairs;
    DL_DELETE(profiles->idle, profile);
}

static void forget(struct profiles *profiles, struct profile *profile)
{
    assert(profiles->all);
    HASH_DELETE(hh, profiles->all, profile);
    profile_drop_table(profile);
    free(profile);
}

static void evict_oldest(struct profiles *profiles)
{
    struct profile *profile = profiles->idle;
    remove_idle(profile);
    assert(profiles->idle != profile);
    forget(profiles, profile);
}

/* The profile used last stays, however large it is. */
static bool has_too_many_idle(const struct profiles *profiles)
{
    struct holdings idle = profiles->idle_total;
    return idle.profiles > IDLE_PROFILES ||
           (profiles->idle && idle.pairs - profiles->idle->prev->idle_pairs > IDLE_PAIRS);
}

static void on_trim(evutil_socket_t fd, short what, void *argument)
{
    (void)fd, (void)what;
    struct profiles *profiles = argument;
    for (int i = 0; i < EVICTIONS_A_TURN && has_too_many_idle(profiles); i++)
        evict_oldest(profiles);
    if (has_too_many_idle(profiles))
        evtimer_add(profiles->trim, &(struct timeval){0});
}

void profile_hold(struct profile *profile)
{
    if (profile->holds++ == 0)
        remove_idle(profile);
}

void profile_release(struct profile *profile)
{
    if (--profile->holds > 0)
        return;
    add_idle(profile);
    if (has_too_many_idle(profile->profiles))
        evtimer_add(profile->profiles->trim, &(struct timeval){0});
}

static size_t table_bytes(const struct store_profile *profile)
{
    return PROFILE_BYTES + MIN(profile->pairs, UINT32_MAX) * PAIR_BYTES;
}

/* Frees tables here and now, however long that takes: a request is waiting for the room. */
static bool evict_for_room(void *argument)
{
    struct profiles *profiles = argument;
    size_t freed = 0;
    for (; profiles->idle && freed < MEMORY_UNCHECKED_BYTES; evict_oldest(profiles)) {
        struct live_table *live = profiles->idle->live;
        freed += table_bytes(&profiles->idle->stored);
        if (live) {
            qlearn_destroy(live->learned.table);
            live->learned.table = NULL;
        }
    }
    return freed > 0;
}

static bool is_large(const struct store_profile *profile)
{
    return profile->pairs >= LARGE_TABLE_PAIRS;
}

static enum memory_use table_use(const struct store_profile *profile)
{
    return is_large(profile) ? MEMORY_BULK : MEMORY_ORDINARY;
}

static bool read_profile(struct reading *reading, struct store *store)
{
    struct loading *loading = CONTAINER_OF(reading, struct loading, reading);
    const struct store_profile *stored = &loading->stored;
    store_begin_read(store);
    loading->found = store_find_profile(store, &loading->key, &loading->stored);
    if (!loading->found || (is_large(stored) && !loading->may_take_long))
        return store_end(store);
    if (memory_reserve(table_bytes(stored), table_use(stored))) {
        loading->table = store_load_table(store, stored, &loading->fault);
        memory_release(table_bytes(stored));
    } else {
        loading->fault = (struct qlearn_fault){"table", does_not_fit};
    }
    return store_end(store);
}

static void on_loaded(struct reading *reading, const char *error)
{
    struct loading *loading = CONTAINER_OF(reading, struct loading, reading);
    struct profile *profile = loading->profile;
    if (!error && is_large(&loading->stored) && !loading->may_take_long) {
        loading->may_take_long = true;
        readers_submit(profile->profiles->service->copiers, reading);
        return;
    }
    profile->loading = NULL;
    if (error) {
        profiles_discard_table(profile->profiles, loading->table);
    } else if (loading->found) {
        profile->exists = true;
        profile->stored = loading->stored;
        profile->fault = loading->fault;
        if (loading->table)
            profile_set_table(profile, loading->table);
    }
    if (error)
        forget(profile->profiles, profile);
    else
        profile_release(profile);
    struct waiter *waiter, *next;
    DL_FOREACH_SAFE (loading->waiters, waiter, next)
        waiter->wake(waiter, error);
    free(loading);
}

static size_t key_length(const struct store_key *key)
{
    return offsetof(struct store_key, name) + strlen(key->name);
}

static struct profile *find(const struct profiles *profiles, const struct store_key *key)
{
    struct profile *profile;
    size_t length = key_length(key);
    HASH_FIND(hh, profiles->all, key, length, profile);
    return profile;
}

static struct profile *start_loading(struct profiles *profiles, const struct store_key *key)
{
    struct profile *profile = NEW(struct profile);
    profile->stored.key = *key;
    profile->owner = users_get(&profiles->service->users, key->owner);
    profile->profiles = profiles;
    profile->holds = 1;
    size_t length = key_length(key);
    HASH_ADD(hh, profiles->all, stored.key, length, profile);

    struct loading *loading = profile->loading = NEW(struct loading);
    loading->reading = (struct reading){.read = read_profile, .done = on_loaded};
    loading->profile = profile;
    loading->key = *key;
    readers_submit(profiles->service->readers, &loading->reading);
    return profile;
}

/* A reader's thread cannot evict, so a table that it found no room for may fit after all. */
static bool fits_by_now(struct profile *profile)
{
    if (profile->fault.reason != does_not_fit || profile->holds > 0)
        return false;
    profile_hold(profile);
    bool fits = memory_available(table_bytes(&profile->stored) + LOADING_BYTES,
                                 table_use(&profile->stored));
    if (!fits) {
        memory_refuse();
        profile_release(profile);
    }
    return fits;
}

struct profile *profiles_get(struct profiles *profiles, const struct store_key *key,
                             struct waiter *waiter)
{
    struct profile *profile = find(profiles, key);
    if (profile && fits_by_now(profile)) {
        forget(profiles, profile);
        profile = NULL;
    }
    if (!profile)
        profile = start_loading(profiles, key);
    if (profile->loading) {
        DL_APPEND(profile->loading->waiters, waiter);
        return NULL;
    }
    profile_hold(profile);
    return profile;
}

uint64_t profiles_live_jobs(const struct profiles *profiles, const struct store_key *key)
{
    const struct profile *profile = find(profiles, key);
    return profile && profile->live ? profile->live->jobs : 0;
}

struct profiles *profiles_create(struct service *service)
{
    struct profiles *profiles = NEW(struct profiles);
    profiles->service = service;
    profiles->trim = must(evtimer_new(service->base, on_trim, profiles));
    memory_set_evictor(evict_for_room, profiles);
    return profiles;
}

void profiles_destroy(struct profiles *profiles)
{
    while (profiles->idle)
        evict_oldest(profiles);
    memory_set_evictor(NULL, NULL);
    event_free(profiles->trim);
    free(profiles);
}
