/*
 * Updates go through the learner once more, so jobs at once teach what they would teach in turn.
 * A table is loaded once, however many batches add to it.
 */
#include "store/runs/replay.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "store/internal.h"

enum { WRITERS_REMEMBERED = 1000 }; /* a batch can come twice only soon after its merge */

struct loaded {
    struct store_profile profile;
    struct qlearn *table;
    struct qlearn_header outdated; /* of updates in an earlier encoding, which only count */
    UT_hash_handle hh;
};

struct replay {
    struct store *store;
    struct loaded *loaded;
};

uint64_t replay_progress(struct store *store, const char *writer)
{
    return (uint64_t)sql_run(store, "SELECT batches FROM merged_runs WHERE name = ?", "s", writer);
}

/* `merge` is NULL until forget_old_writers numbers it. */
void replay_set_progress(struct store *store, const char *writer, uint64_t batches)
{
    sql_run(store, "REPLACE INTO merged_runs VALUES (?, ?, NULL)", "si", writer, batches);
}

void replay_generation(struct store *store, const struct store_key *key,
                       char generation[GENERATION_SIZE])
{
    static const char sql[] = "SELECT generation FROM generations WHERE owner = ? AND name = ?";
    struct columns row = {.statement = sql_query(store, sql, "k", key)};
    snprintf(generation, GENERATION_SIZE, "%s",
             sql_step(store, row.statement) ? column_text(&row) : "");
    sqlite3_reset(row.statement);
}

void replay_set_generation(struct store *store, const struct store_key *key, const char *generation)
{
    sql_run(store, "REPLACE INTO generations VALUES (?, ?, ?)", "ks", key, generation);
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
static void add_counts(struct loaded *loaded, const struct batch_change *change)
{
    struct store_profile *profile = &loaded->profile;
    const struct store_profile *before = &change->before, *after = &change->profile;
    profile->runs += after->runs - MIN(before->runs, after->runs);
    profile->used = fmax(profile->used, after->used);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is meant
    if (memcmp(profile->memory, before->memory, sizeof profile->memory) == 0)
        memcpy(profile->memory, after->memory, sizeof profile->memory);
    else
        advisor_merge_memory(profile->memory, before->memory, after->memory);
    if (change->trace.count == 0 && after->header.updates > before->header.updates) {
        loaded->outdated.updates += after->header.updates - before->header.updates;
        loaded->outdated.sigma = MAX(loaded->outdated.sigma, after->header.sigma);
    }
}

/* Keys end in zeros, so they can be compared as bytes. */
static struct loaded *find_loaded(struct replay *replay, const struct store_key *key)
{
    struct loaded *loaded;
    HASH_FIND(hh, replay->loaded, key, sizeof *key, loaded);
    return loaded;
}

static void save_and_free(struct replay *replay, struct loaded *loaded)
{
    struct qlearn_header *header = &loaded->profile.header;
    store_profile_describe(&loaded->profile, loaded->table);
    header->updates = MIN(header->updates + loaded->outdated.updates, QLEARN_MAX_INTEGER);
    header->sigma = MAX(header->sigma, loaded->outdated.sigma);
    store_save_profile(replay->store, &loaded->profile);
    struct pair_list changed;
    if (!store_take_changed(loaded->table, &changed))
        store_fail(replay->store, SQLITE_NOMEM, "out of memory");
    store_save_changed(replay->store, &loaded->profile.key, changed);
    free(changed.items);
    store_trim_jobs(replay->store, &loaded->profile.key);
    qlearn_destroy(loaded->table);
    free(loaded);
}

static struct loaded *keep_loaded(struct replay *replay, const struct store_profile *profile,
                                  struct qlearn *table)
{
    struct loaded *loaded = malloc(sizeof *loaded);
    if (loaded) {
        *loaded = (struct loaded){.profile = *profile, .table = table};
        HASH_ADD(hh, replay->loaded, profile.key, sizeof profile->key, loaded);
        if (loaded->hh.tbl)
            return loaded;
    }
    store_fail(replay->store, SQLITE_NOMEM, "out of memory");
    qlearn_destroy(table);
    free(loaded);
    return NULL;
}

/* Creates what is missing. NULL if the key's profile is of another kind than `like`, or damaged. */
static struct loaded *load(struct replay *replay, const struct store_key *key,
                           const struct store_profile *like)
{
    struct loaded *loaded = find_loaded(replay, key);
    if (loaded)
        return replay_same_kind(&loaded->profile, like) ? loaded : NULL;
    struct store_profile profile;
    if (!store_find_profile(replay->store, key, &profile)) {
        profile = (struct store_profile){.key = *key,
                                         .encoding = like->encoding,
                                         .params = like->params,
                                         .header = {.epoch = 1, .saved_epoch = 1},
                                         .created = like->created};
        store_save_profile(replay->store, &profile);
    }
    struct qlearn *table =
        replay_same_kind(&profile, like)
            ? store_load_table(replay->store, &profile, &(struct qlearn_fault){0})
            : NULL;
    return table ? keep_loaded(replay, &profile, table) : NULL;
}

/* The profile that has learned, or NULL. */
static struct loaded *learn(struct replay *replay, const struct batch_change *change,
                            const char *writer)
{
    const struct store_profile *theirs = &change->profile;
    struct store_key side = side_key(&theirs->key, writer);
    struct loaded *loaded = load(replay, &theirs->key, theirs);
    if (!loaded)
        loaded = load(replay, &side, theirs);
    if (!loaded || !qlearn_replay(loaded->table, &change->trace)) {
        store_fail(replay->store, SQLITE_NOMEM, "profile %s cannot be loaded", theirs->key.name);
        return NULL;
    }
    add_counts(loaded, change);
    return loaded;
}

static void replace(struct replay *replay, const struct batch_change *change)
{
    const struct store_key *key = &change->profile.key;
    if (change->kind == STORE_ADDED && sql_run(replay->store, "SELECT " PROFILE_ID, "k", key))
        store_fail(replay->store, SQLITE_CONSTRAINT, "profile '%s' exists already", key->name);
    struct loaded *loaded = find_loaded(replay, key);
    if (loaded) {
        HASH_DELETE(hh, replay->loaded, loaded);
        save_and_free(replay, loaded);
    }
    if (change->kind != STORE_ADDED)
        replay_set_generation(replay->store, key, change->generation);
    if (change->kind == STORE_DELETED) {
        store_delete_profile(replay->store, key);
        return;
    }
    store_clear_pairs(replay->store, key);
    store_save_profile(replay->store, &change->profile);
    store_save_pairs(replay->store, key, change->pairs, change->profile.pairs);
}

static bool is_outdated(struct store *store, const struct batch_change *change)
{
    char current[GENERATION_SIZE];
    replay_generation(store, &change->profile.key, current);
    return strcmp(change->generation, current) != 0 &&
           strcmp(change->generation, ANY_GENERATION) != 0;
}

/* A number is taken only if its daemon could not reach the counter. */
static void add_jobs(struct store *store, const struct store_key *key, struct batch_change *change)
{
    bool exists = change->job_count > 0 && sql_run(store, "SELECT " PROFILE_ID, "k", key);
    for (size_t i = 0; exists && i < change->job_count; i++) {
        struct store_job *job = &change->jobs[i];
        job->profile = *key;
        if (sql_run(store, "SELECT 1 FROM jobs WHERE id = ?", "i", job->id))
            job->id = store->last_job + 1;
        store_save_job(store, job);
    }
}

/* What was learned before a reset, or on top of what was learned before it, is left out. */
static void replay_change(struct replay *replay, struct batch_change *change, const char *writer)
{
    const struct store_key *key = &change->profile.key;
    struct loaded *loaded = NULL;
    if (change->kind != STORE_LEARNED)
        replace(replay, change);
    else if (!is_outdated(replay->store, change))
        loaded = learn(replay, change, writer);
    add_jobs(replay->store, loaded ? &loaded->profile.key : key, change);
    if (!loaded && change->job_count > 0)
        store_trim_jobs(replay->store, key);
}

static void replay_batch(struct replay *replay, struct batch batch)
{
    while (batch.change_count > 0 && !replay->store->failure) {
        struct batch_change change;
        if (batch_take_change(&batch, &change))
            replay_change(replay, &change, batch.writer.text);
        else
            store_fail(replay->store, SQLITE_NOMEM, "the log of %s cannot be read",
                       batch.writer.text);
        batch_free_change(&change);
    }
}

static void forget_old_writers(struct store *store)
{
    sql_run(store,
            "DELETE FROM merged_runs WHERE name IN (SELECT name FROM merged_runs "
            "WHERE merge NOT NULL ORDER BY merge DESC, name DESC LIMIT -1 OFFSET ?)",
            "i", (int64_t)WRITERS_REMEMBERED);
    sql_run(store, "UPDATE merged_runs SET merge = ? WHERE merge IS NULL", "i",
            sql_run(store, "SELECT max(merge) FROM merged_runs", "") + 1);
}

static void finish(struct replay *replay)
{
    struct loaded *loaded = replay->loaded;
    HASH_CLEAR(hh, replay->loaded);
    for (struct loaded *next; loaded; loaded = next) {
        next = loaded->hh.next;
        save_and_free(replay, loaded);
    }
}

void replay_one(struct store *store, struct batch_change *change, const char *writer)
{
    struct replay replay = {.store = store};
    replay_change(&replay, change, writer);
    finish(&replay);
}

void replay_batches(struct store *store, const struct batch *batches, size_t count)
{
    struct replay replay = {.store = store};
    for (const struct batch *batch = batches; count-- > 0; batch++) {
        uint64_t done = replay_progress(store, batch->writer.text);
        if (batch->number > done)
            replay_batch(&replay, *batch);
        replay_set_progress(store, batch->writer.text, MAX(batch->number, done));
    }
    finish(&replay);
    if (batches)
        forget_old_writers(store);
}
