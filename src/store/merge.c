/* A three-way merge of databases. A profile's revision tells which sides have changed it. */
#include "store/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/internal.h"

enum {
    RUNS_REMEMBERED = 1000, /* a name matters only until the run's files are gone */
    COPY_CHUNK = 1 << 30,
};

bool store_copy(struct store *store, const char *path)
{
    /* The log must go into the file first, and only a sound file may be written to. */
    if (store->keep_log && store_check(store) != STORE_OK)
        return false;
    store->failure = 0;
    sql_run(store, "PRAGMA user_version", ""); /* a new log cannot be checkpointed before a read */
    if (sql_run(store, "PRAGMA wal_checkpoint(TRUNCATE)", "") != 0)
        store_fail(store, SQLITE_BUSY, "another program is using it");
    if (store->failure)
        return false;

    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    ssize_t copied = fd < 0 ? -1 : 1;
    for (off_t offset = 0; copied > 0;)
        copied = sendfile(fd, store->lock, &offset, COPY_CHUNK);
    if (copied < 0 || fsync(fd) != 0)
        store_fail(store, SQLITE_IOERR, "it cannot be copied: %s", strerror(errno));
    if (fd >= 0)
        close(fd);
    return !store->failure;
}

struct merge {
    struct store *store;
    struct store *base;
    struct store *run;
    const char *name;
    int64_t last_base_job;
};

static bool same_kind(const struct store_profile *first, const struct store_profile *second)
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

/* NULL only if the merge has failed. */
static struct qlearn *load(struct merge *merge, struct store *from,
                           const struct store_profile *profile)
{
    struct qlearn_fault fault;
    struct qlearn *table = store_load_table(from, profile, &fault);
    if (fault.reason)
        store_fail(merge->store, SQLITE_CORRUPT, "profile %s: %s %s", profile->key.name,
                   fault.field, fault.reason);
    else if (!table)
        store_fail(merge->store, from->failure, "%s", from->error);
    return table;
}

static void save_pair(struct store *store, const struct store_key *key, const struct qlearn *table,
                      size_t position)
{
    struct store_pair pair = {position, qlearn_record_at(table, position)};
    store_save_pairs(store, key, &pair, 1);
}

static bool same_pair(const struct qlearn *a, const struct qlearn *b, size_t position)
{
    struct qlearn_record first = qlearn_record_at(a, position);
    struct qlearn_record second = qlearn_record_at(b, position);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is meant
    return memcmp(&first, &second, sizeof first) == 0;
}

/* Takes the run's profile as it is. Of `ours`, which may be NULL, only what differs is written. */
static void copy_profile(struct merge *merge, const struct store_profile *ours,
                         struct store_profile theirs, const struct store_key *key)
{
    struct qlearn *table = load(merge, merge->run, &theirs);
    struct qlearn *old =
        ours && ours->pairs <= theirs.pairs ? load(merge, merge->store, ours) : NULL;
    if (!old)
        store_clear_pairs(merge->store, key);
    theirs.key = *key;
    store_save_profile(merge->store, &theirs);
    for (size_t i = 0; i < theirs.pairs && !merge->store->failure; i++)
        if (!old || i >= ours->pairs || !same_pair(old, table, i))
            save_pair(merge->store, key, table, i);
    qlearn_destroy(table);
    qlearn_destroy(old);
}

static void save_changes(struct store *store, struct store_profile *profile, struct qlearn *table)
{
    store_profile_describe(profile, table);
    store_save_profile(store, profile);
    for (size_t position; qlearn_take_changed(table, &position);)
        save_pair(store, &profile->key, table, position);
}

/* `base` is NULL if the run's profile began empty. */
static void blend_profile(struct merge *merge, struct store_profile *ours,
                          const struct store_profile *base, const struct store_profile *theirs)
{
    struct qlearn *table = load(merge, merge->store, ours);
    struct qlearn *start = base ? load(merge, merge->base, base) : NULL;
    struct qlearn *learned = load(merge, merge->run, theirs);
    if (!merge->store->failure && !qlearn_merge(table, start, learned))
        store_fail(merge->store, SQLITE_NOMEM, "out of memory");
    ours->runs += theirs->runs - (base && base->runs <= theirs->runs ? base->runs : 0);
    ours->used = fmax(ours->used, theirs->used);
    static const double nothing[ADVISOR_MEMORY];
    advisor_merge_memory(ours->memory, base ? base->memory : nothing, theirs->memory);
    if (!merge->store->failure)
        save_changes(merge->store, ours, table);
    qlearn_destroy(table);
    qlearn_destroy(start);
    qlearn_destroy(learned);
}

/* For a profile that was deleted during the run: the run's own share starts it afresh. */
static struct store_profile emptied(struct store_profile profile)
{
    profile.header = (struct qlearn_header){.epoch = 1, .saved_epoch = 1};
    profile.pairs = profile.runs = 0;
    return profile;
}

/* For a profile whose name one of another kind has taken meanwhile: NAME~RUN keeps both. */
static struct store_key side_key(const struct store_key *key, const char *run)
{
    struct store_key side = *key;
    size_t length = strnlen(key->name, STORE_NAME_SIZE / 2);
    while (length > 0 && (key->name[length] & 0xc0) == 0x80) /* within a UTF-8 character */
        length--;
    snprintf(side.name + length, sizeof side.name - length, "~%s", run);
    return side;
}

static void copy_jobs(struct merge *merge, const struct store_key *from, const struct store_key *to)
{
    struct store_job jobs[STORE_JOBS_KEPT];
    struct store_point points[STORE_SERIES_POINTS];
    for (size_t i = store_list_jobs(merge->run, from, INT64_MAX, jobs, STORE_JOBS_KEPT); i-- > 0;) {
        struct store_job job = {.points = points};
        if (jobs[i].id > merge->last_base_job && store_find_job(merge->run, jobs[i].id, &job)) {
            job.id = store_last_job_id(merge->store) + 1;
            job.profile = *to;
            store_save_job(merge->store, &job);
        }
    }
    store_trim_jobs(merge->store, to);
}

static void merge_profile(struct merge *merge, const struct store_profile *theirs)
{
    struct store_key key = theirs->key;
    struct store_profile base;
    struct store_profile ours;
    bool in_base = store_find_profile(merge->base, &key, &base);
    if (in_base && base.revision == theirs->revision)
        return;
    bool in_ours = store_find_profile(merge->store, &key, &ours);
    if (in_ours ? in_base && ours.revision == base.revision : !in_base) {
        copy_profile(merge, in_ours ? &ours : NULL, *theirs, &key);
    } else if (in_ours && !same_kind(&ours, theirs)) {
        key = side_key(&key, merge->name);
        copy_profile(merge, NULL, *theirs, &key);
    } else {
        if (!in_ours)
            ours = emptied(*theirs);
        blend_profile(merge, &ours, in_base && same_kind(&base, theirs) ? &base : NULL, theirs);
    }
    copy_jobs(merge, &theirs->key, &key);
}

/* What the run deleted goes, unless somebody else has taught it more. */
static void merge_deletion(struct merge *merge, const struct store_profile *base)
{
    struct store_profile found;
    if (!store_find_profile(merge->run, &base->key, &found) &&
        store_find_profile(merge->store, &base->key, &found) && found.revision == base->revision)
        store_delete_profile(merge->store, &base->key);
}

static void for_each_profile(struct merge *merge, struct store *of,
                             void (*visit)(struct merge *, const struct store_profile *))
{
    struct store_key after = {.owner = STORE_ANYONE};
    struct store_profile profile;
    while (!merge->store->failure && store_list_profiles(of, STORE_ANYONE, &after, &profile, 1)) {
        visit(merge, &profile);
        after = profile.key;
    }
}

static void remember(struct store *store, const char *name)
{
    sql_run(store,
            "DELETE FROM merged_runs WHERE name IN "
            "(SELECT name FROM merged_runs ORDER BY name DESC LIMIT -1 OFFSET ?)",
            "i", (int64_t)RUNS_REMEMBERED);
    sql_run(store, "INSERT INTO merged_runs VALUES (?)", "s", name);
}

static void end_reading(struct store *store, struct store *read)
{
    if (!store_end(read))
        store_fail(store, read->failure, "%s", read->error);
}

bool store_merge(struct store *store, struct store *base, struct store *run, const char *name)
{
    if (store_check(store) != STORE_OK)
        return false;
    store_begin_write(store);
    store_begin_read(base);
    store_begin_read(run);
    if (!sql_run(store, "SELECT 1 FROM merged_runs WHERE name = ?", "s", name)) {
        struct merge merge = {store, base, run, name, store_last_job_id(base)};
        for_each_profile(&merge, run, merge_profile);
        for_each_profile(&merge, base, merge_deletion);
        remember(store, name);
    }
    end_reading(store, base);
    end_reading(store, run);
    return store_end(store);
}
