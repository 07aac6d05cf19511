/* Changes one profile, and keeps its owner's totals and the saver informed. */
#include "daemon/state/changes.h"

#include <inttypes.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/util.h"

struct profile_change {
    struct change change;
    struct profile *profile;
    size_t reserved; /* for the copies of the changed pairs, which the seal cannot do without */
};

static void seal(struct change *change)
{
    struct profile_change *whole = CONTAINER_OF(change, struct profile_change, change);
    struct profile *profile = whole->profile;
    memory_release(whole->reserved);
    profile->change = NULL;
    change->exists = profile->exists;
    change->max_pairs = profile->profiles->service->settings.max_pairs;
    change->profile = profile_snapshot(profile);
    struct qlearn *table = profile->live ? profile->live->learned.table : NULL;
    if (!table)
        return;
    change->trace = qlearn_take_trace(table);
    store_take_changed(table, &change->learned);
    must(change->learned.items);
}

static void drop_oldest_job(struct change *change)
{
    store_drop_job(&change->jobs);
    change->job_count--;
}

static void drop_jobs(struct change *change)
{
    while (change->jobs)
        drop_oldest_job(change);
}

static void release(struct change *change)
{
    struct profile_change *whole = CONTAINER_OF(change, struct profile_change, change);
    profile_release(whole->profile);
    drop_jobs(change);
    free(change->learned.items);
    free(change->trace.words);
    free(whole);
}

static struct change *open_change(struct profile *profile)
{
    if (!profile->change) {
        struct profile_change *whole = NEW(struct profile_change);
        whole->change.seal = seal;
        whole->change.release = release;
        whole->profile = profile;
        profile->change = &whole->change;
        profile_hold(profile);
        saver_add(profile->profiles->service->saver, profile->change);
    }
    return profile->change;
}

static void reserve_for_seal(struct change *change, const struct qlearn *table)
{
    struct profile_change *whole = CONTAINER_OF(change, struct profile_change, change);
    size_t bytes = qlearn_changed_count(table) * sizeof(struct store_pair);
    if (bytes > whole->reserved) {
        memory_commit(bytes - whole->reserved);
        whole->reserved = bytes;
    }
}

void profile_changed(struct profile *profile)
{
    struct store_profile *stored = &profile->stored;
    const struct qlearn *table = profile->live->learned.table;
    if (!profile->change)
        stored->used = clock_date();
    reserve_for_seal(open_change(profile), table);
    struct qlearn_header header = qlearn_header(table);
    if (header.sigma > stored->header.sigma) {
        profile->profiles->service->counters.truncations += header.sigma - stored->header.sigma;
        log_warning("profile '%s' of uid %" PRId64 " was truncated: sigma is now %" PRIu64
                    " and the bound %g; qremapctl restore brings the table back",
                    stored->key.name, stored->key.owner, header.sigma, qlearn_bound(table));
    }
    stored->header = header;
    profile->owner->stored.pairs += qlearn_pair_count(table) - stored->pairs;
    stored->pairs = qlearn_pair_count(table);
}

static void cease_to_exist(struct profile *profile)
{
    profile->owner->stored.profiles -= profile->exists;
    profile->owner->stored.pairs -= profile->stored.pairs;
    profile->stored = (struct store_profile){.key = profile->stored.key};
    profile->fault = (struct qlearn_fault){0};
    profile->exists = false;
}

/* The stored pairs give way to those of the stage, or to none. */
static struct change *replace_pairs(struct profile *profile, uint64_t stage)
{
    struct change *change = open_change(profile);
    if (change->stage != STORE_NO_STAGE)
        saver_discard_stage(profile->profiles->service->saver, change->stage);
    change->stage = stage;
    change->only_new = false;
    change->replaced |= profile->exists || stage != STORE_NO_STAGE;
    return change;
}

void profile_import(struct profile *profile, const struct store_profile *contents,
                    struct qlearn *table, uint64_t stage)
{
    replace_pairs(profile, stage);
    if (contents->encoding != profile->stored.encoding)
        profile_drop_table(profile);
    struct store_key key = profile->stored.key;
    cease_to_exist(profile);
    profile->stored = *contents;
    profile->stored.key = key;
    profile->exists = true;
    profile_set_table(profile, table);
    profile->owner->stored.profiles++;
    profile->owner->stored.pairs += profile->stored.pairs;
}

void profile_import_only_if_new(struct profile *profile)
{
    saver_only_if_new(profile->profiles->service->saver, profile->change);
}

bool profile_start_afresh(struct profile *profile, uint32_t encoding,
                          const struct qlearn_params *params)
{
    struct qlearn *table =
        memory_available(PROFILE_BYTES, MEMORY_ORDINARY) ? qlearn_create(params) : NULL;
    if (!table)
        return false;
    double now = clock_date();
    struct store_profile contents = {.encoding = encoding,
                                     .created = profile->exists ? profile->stored.created : now,
                                     .used = now};
    profile_import(profile, &contents, table, STORE_NO_STAGE);
    return true;
}

void profile_delete(struct profile *profile)
{
    struct change *change = replace_pairs(profile, STORE_NO_STAGE);
    change->deleted = true;
    drop_jobs(change);
    profile_drop_table(profile);
    cease_to_exist(profile);
}

void profile_add_history(struct profile *profile, struct finished_job *job)
{
    struct change *change = open_change(profile);
    DL_APPEND(change->jobs, job);
    if (++change->job_count > STORE_JOBS_KEPT)
        drop_oldest_job(change);
}
