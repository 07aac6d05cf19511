/* Changes one profile, and keeps its owner's totals and the saver informed. */
#include <inttypes.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/state/profiles.h"
#include "daemon/util.h"

struct profile_change {
    struct change change;
    struct profile *profile;
};

static void free_model_if_unused(struct profiles *profiles, struct model *model)
{
    if (model->profile || model->jobs)
        return;
    profiles_discard_table(profiles, model->learned.table);
    free(model);
}

void model_add_job(struct model *model)
{
    if (model->jobs++ == 0)
        profile_hold(model->profile);
}

void model_remove_job(struct profiles *profiles, struct model *model)
{
    if (--model->jobs == 0 && model->profile)
        profile_release(model->profile);
    free_model_if_unused(profiles, model);
}

void profile_drop_model(struct profile *profile)
{
    struct model *model = profile->model;
    if (!model)
        return;
    if (model->jobs)
        profile_release(profile);
    profile->model = NULL;
    model->profile = NULL;
    free_model_if_unused(profile->profiles, model);
}

void profile_set_table(struct profile *profile, struct qlearn *table)
{
    struct model *model = profile->model ? profile->model : NEW(struct model);
    profiles_discard_table(profile->profiles, model->learned.table);
    model->learned.table = table;
    memcpy(model->learned.memory, profile->stored.memory, sizeof model->learned.memory);
    model->random = (struct random){qlearn_header(table).updates};
    model->profile = profile;
    profile->model = model;
    store_profile_describe(&profile->stored, table);
}

struct store_profile profile_snapshot(const struct profile *profile)
{
    struct store_profile snapshot = profile->stored;
    if (profile->model)
        memcpy(snapshot.memory, profile->model->learned.memory, sizeof snapshot.memory);
    return snapshot;
}

static void seal(struct change *change)
{
    struct profile *profile = CONTAINER_OF(change, struct profile_change, change)->profile;
    profile->change = NULL;
    change->exists = profile->exists;
    change->profile = profile_snapshot(profile);
    struct qlearn *table = profile->model ? profile->model->learned.table : NULL;
    if (!table || qlearn_changed_count(table) == 0)
        return;
    struct pair_list *list = &change->learned;
    list->items = must(reallocarray(NULL, qlearn_changed_count(table), sizeof *list->items));
    for (size_t index; qlearn_take_changed(table, &index);)
        list->items[list->count++] = (struct store_pair){index, qlearn_record_at(table, index)};
}

static void drop_oldest_job(struct change *change)
{
    struct finished_job *job = change->jobs;
    DL_DELETE(change->jobs, job);
    change->job_count--;
    free(job->stored.points);
    free(job);
}

static void set_imported(struct change *change, struct store_pair *pairs, size_t count)
{
    free(change->imported.items);
    change->imported = (struct pair_list){pairs, count};
}

static void empty_change(struct change *change)
{
    set_imported(change, NULL, 0);
    while (change->jobs)
        drop_oldest_job(change);
}

static void release(struct change *change)
{
    struct profile_change *whole = CONTAINER_OF(change, struct profile_change, change);
    profile_release(whole->profile);
    empty_change(change);
    free(change->learned.items);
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

void profile_changed(struct profile *profile)
{
    struct store_profile *stored = &profile->stored;
    const struct qlearn *table = profile->model->learned.table;
    if (!profile->change)
        stored->used = clock_seconds(CLOCK_REALTIME);
    open_change(profile);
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

void profile_replace(struct profile *profile, const struct store_profile *contents,
                     struct qlearn *table, struct store_pair *pairs)
{
    struct change *change = open_change(profile);
    change->cleared |= profile->exists;
    set_imported(change, pairs, qlearn_pair_count(table));
    if (contents->encoding != profile->stored.encoding)
        profile_drop_model(profile);
    struct store_key key = profile->stored.key;
    cease_to_exist(profile);
    profile->stored = *contents;
    profile->stored.key = key;
    profile->exists = true;
    profile_set_table(profile, table);
    profile->owner->stored.profiles++;
    profile->owner->stored.pairs += profile->stored.pairs;
}

bool profile_start_afresh(struct profile *profile, uint32_t encoding,
                          const struct qlearn_params *params)
{
    struct qlearn *table = qlearn_create(params);
    if (!table)
        return false;
    double now = clock_seconds(CLOCK_REALTIME);
    struct store_profile contents = {.encoding = encoding,
                                     .created = profile->exists ? profile->stored.created : now,
                                     .used = now};
    profile_replace(profile, &contents, table, NULL);
    return true;
}

void profile_delete(struct profile *profile)
{
    struct change *change = open_change(profile);
    change->deleted = true;
    empty_change(change);
    profile_drop_model(profile);
    cease_to_exist(profile);
}

void profile_add_history(struct profile *profile, struct finished_job *job)
{
    struct change *change = open_change(profile);
    DL_APPEND(change->jobs, job);
    if (++change->job_count > STORE_JOBS_KEPT)
        drop_oldest_job(change);
}
