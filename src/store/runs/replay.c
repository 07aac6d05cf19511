/*
 * Updates go through the learner once more, so jobs at once teach what they would teach in turn.
 * The changes go profile by profile, so one table is loaded at a time.
 */
#include "store/runs/replay.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <utlist.h>

#include "store/internal.h"

enum { WRITERS_REMEMBERED = 1000 }; /* a batch can come twice only soon after its merge */

struct replay {
    struct store *store;
    struct qlearn *table; /* of `profile`, or NULL */
    struct store_profile profile;
    struct qlearn_header outdated; /* of updates in an earlier encoding, which only count */
};

uint64_t replay_progress(struct store *store, const char *writer)
{
    return (uint64_t)sql_run(store, "SELECT batches FROM merged_runs WHERE name = ?", "s", writer);
}

/* `merge` is NULL until forget_old_writers numbers it. */
void replay_note_batch(struct store *store, const struct batch_change *change)
{
    sql_run(store, "REPLACE INTO merged_runs VALUES (?, ?, NULL)", "si", change->writer.text,
            MAX(change->number, replay_progress(store, change->writer.text)));
}

void replay_note_generation(struct store *store, const struct batch_change *change)
{
    if (change->kind == STORE_REPLACED || change->kind == STORE_DELETED)
        sql_run(store, "REPLACE INTO generations VALUES (?, ?, ?)", "ks", &change->profile.key,
                change->generation);
}

const char *replay_generation(struct store *store, const struct store_key *key)
{
    sql_query(store, "SELECT generation FROM generations WHERE owner = ? AND name = ?", "k", key);
    return sql_text(store, 0);
}

bool replay_same_kind(const struct store_profile *first, const struct store_profile *second)
{
    const struct qlearn_params *a = &first->params;
    const struct qlearn_params *b = &second->params;
    if (first->encoding != STORE_CUSTOM || second->encoding != STORE_CUSTOM)
        return first->encoding == second->encoding;
    return a->actions == b->actions && a->discount == b->discount &&
           a->step_size.scale == b->step_size.scale && a->step_size.offset == b->step_size.offset &&
           a->step_size.power == b->step_size.power && a->bound.initial == b->bound.initial &&
           a->bound.growth == b->bound.growth && a->reset_value == b->reset_value;
}

/* NAME~WRITER, for what a job learned under a name that a profile of another kind has taken. */
static struct store_key side_key(const struct store_key *key, const char *writer)
{
    struct store_key side = {.owner = key->owner};
    size_t length = strnlen(key->name, STORE_NAME_SIZE / 2);
    while (length > 0 && (key->name[length] & 0xc0) == 0x80) /* within a UTF-8 character */
        length--;
    snprintf(side.name, sizeof side.name, "%.*s~%s", (int)length, key->name, writer);
    return side;
}

/* Adds what a job has done beside teaching the table. */
static void add_counts(struct replay *replay, const struct batch_change *change)
{
    struct store_profile *profile = &replay->profile;
    const struct store_profile *before = &change->before, *after = &change->profile;
    profile->runs += after->runs - MIN(before->runs, after->runs);
    profile->used = fmax(profile->used, after->used);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is meant
    if (memcmp(profile->memory, before->memory, sizeof profile->memory) == 0)
        memcpy(profile->memory, after->memory, sizeof profile->memory);
    else
        advisor_merge_memory(profile->memory, before->memory, after->memory);
    if (change->trace.count == 0 && after->header.updates > before->header.updates) {
        replay->outdated.updates += after->header.updates - before->header.updates;
        replay->outdated.sigma = MAX(replay->outdated.sigma, after->header.sigma);
    }
}

static int compare_keys(const struct store_key *a, const struct store_key *b)
{
    return a->owner == b->owner ? strcmp(a->name, b->name) : a->owner < b->owner ? -1 : 1;
}

static void unload(struct replay *replay)
{
    if (!replay->table)
        return;
    struct qlearn_header *header = &replay->profile.header;
    store_profile_describe(&replay->profile, replay->table);
    header->updates = MIN(header->updates + replay->outdated.updates, QLEARN_MAX_INTEGER);
    header->sigma = MAX(header->sigma, replay->outdated.sigma);
    store_save_profile(replay->store, &replay->profile);
    struct pair_list changed;
    store_require(replay->store, store_take_changed(replay->table, &changed));
    store_save_changed(replay->store, &replay->profile.key, changed);
    free(changed.items);
    qlearn_destroy(replay->table);
    *replay = (struct replay){.store = replay->store};
}

/* Creates what is missing. False if the key's profile is damaged, or unlike `like`. */
static bool load(struct replay *replay, struct store_key key, const struct store_profile *like)
{
    struct store_profile *profile = &replay->profile;
    if (replay->table && compare_keys(&profile->key, &key) == 0)
        return replay_same_kind(profile, like);
    unload(replay);
    if (!store_find_profile(replay->store, &key, profile)) {
        *profile = (struct store_profile){.key = key,
                                          .encoding = like->encoding,
                                          .params = like->params,
                                          .header = {.epoch = 1, .saved_epoch = 1},
                                          .created = like->created};
        store_save_profile(replay->store, profile);
    }
    if (replay_same_kind(profile, like))
        replay->table = store_load_table(replay->store, profile, &(struct qlearn_fault){0});
    return replay->table;
}

/* Returns the key of the profile that has learned. */
static const struct store_key *learn(struct replay *replay, const struct batch_change *change)
{
    const struct store_profile *theirs = &change->profile;
    if ((load(replay, theirs->key, theirs) ||
         load(replay, side_key(&theirs->key, change->writer.text), theirs)) &&
        qlearn_replay(replay->table, &change->trace))
        add_counts(replay, change);
    else
        store_fail(replay->store, STORE_FAILED, "profile %s cannot be loaded", theirs->key.name);
    return &replay->profile.key;
}

static void replace(struct store *store, const struct batch_change *change)
{
    const struct store_key *key = &change->profile.key;
    if (change->kind == STORE_ADDED && sql_run(store, "SELECT " PROFILE_ID, "k", key))
        store_fail(store, STORE_CONFLICT, "profile '%s' exists already", key->name);
    if (change->kind == STORE_DELETED) {
        store_delete_profile(store, key);
        return;
    }
    store_clear_pairs(store, key);
    store_save_profile(store, &change->profile);
    store_save_pairs(store, key, change->pairs, change->profile.pairs);
}

/* What was learned before a reset, or on top of what was learned before it, is left out. */
static bool is_outdated(struct store *store, const struct batch_change *change)
{
    return strcmp(change->generation, replay_generation(store, &change->profile.key)) != 0 &&
           strcmp(change->generation, ANY_GENERATION) != 0;
}

/* A number is taken only if its daemon could not reach the counter. */
static void add_jobs(struct store *store, const struct store_key *key, struct store_job *jobs)
{
    if (!jobs || !sql_run(store, "SELECT " PROFILE_ID, "k", key))
        return;
    for (; jobs; jobs = jobs->next) {
        struct store_job job = *jobs;
        job.profile = *key;
        if (sql_run(store, "SELECT 1 FROM jobs WHERE id = ?", "i", job.id))
            job.id = store->last_job + 1;
        store_save_job(store, &job);
    }
    store_trim_jobs(store, key);
}

static void replay_change(struct replay *replay, const struct batch_change *change)
{
    const struct store_key *key = &change->profile.key;
    if (change->kind != STORE_LEARNED) {
        unload(replay);
        replace(replay->store, change);
        replay_note_generation(replay->store, change);
    } else if (!is_outdated(replay->store, change)) {
        key = learn(replay, change);
    }
    add_jobs(replay->store, key, change->jobs);
}

static void forget_old_writers(struct store *store)
{
    sql_run(store,
            "DELETE FROM merged_runs WHERE name IN (SELECT name FROM merged_runs "
            "WHERE merge NOT NULL ORDER BY merge DESC, name DESC LIMIT -1 OFFSET ?)",
            "i", (int64_t)WRITERS_REMEMBERED);
    int64_t latest = sql_run(store, "SELECT max(merge) FROM merged_runs", "");
    sql_run(store, "UPDATE merged_runs SET merge = ? WHERE merge IS NULL", "i", latest + 1);
}

/* 0 only for two copies of one change. */
static int compare_changes(const struct batch_change *a, const struct batch_change *b)
{
    int order = compare_keys(&a->profile.key, &b->profile.key);
    order = order ? order : strcmp(a->writer.text, b->writer.text);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

void replay_changes(struct store *store, struct batch_change **changes)
{
    if (!*changes || store->failure)
        return;
    struct replay replay = {.store = store};
    const struct batch_change *change;
    DL_SORT(*changes, compare_changes);
    store_begin_write(store);
    DL_FOREACH (*changes, change)
        if (!store->failure && change->number > replay_progress(store, change->writer.text) &&
            (!change->next || compare_changes(change, change->next) != 0))
            replay_change(&replay, change);
    unload(&replay);
    DL_FOREACH (*changes, change)
        replay_note_batch(store, change);
    forget_old_writers(store);
    store_end(store);
}
