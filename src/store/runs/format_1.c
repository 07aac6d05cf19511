/*
 * RUN.base is the user's database as the run found it, and RUN.db is a copy that the run has
 * changed. RUN.claim says that they are there.
 */
#include "store/runs/format_1.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "store/internal.h"
#include "store/runs/cell.h"
#include "store/runs/replay.h"

#define CLAIM ".claim"

struct old_run {
    const char *database;
    const char *name;
    struct store *store;
    struct store *base;
    struct store *changed;
    bool damaged;
};

bool format_1_waits(const char *database)
{
    struct listing listing;
    listing_open(&listing, runs_folder(database));
    bool waits = listing_next(&listing, CLAIM);
    listing_close(&listing);
    return waits;
}

/* Every change moves `used`. */
static bool is_unchanged(const struct store_profile *profile, const struct store_profile *base)
{
    return profile->used == base->used && profile->created == base->created &&
           profile->runs == base->runs && profile->header.updates == base->header.updates;
}

/* False after a reset or an import. */
static bool descends_from(const struct store_profile *profile, const struct store_profile *base)
{
    return replay_same_kind(profile, base) && profile->created == base->created &&
           profile->runs >= base->runs && profile->header.updates >= base->header.updates;
}

static struct qlearn *load(struct old_run *run, struct store *from,
                           const struct store_profile *profile)
{
    struct qlearn_fault fault;
    struct qlearn *table = store_load_table(from, profile, &fault);
    run->damaged |= !table;
    return table;
}

static void copy_profile(struct old_run *run, struct store_profile theirs,
                         const struct store_key *key)
{
    struct qlearn *table = load(run, run->changed, &theirs);
    if (!table)
        return;
    theirs.key = *key;
    store_clear_pairs(run->store, key);
    qlearn_mark_all_changed(table);
    replay_save(run->store, &theirs, table);
    qlearn_destroy(table);
}

/* The updates themselves are unknown, so it repeats the one target that would have done the same.
 */
static bool relearn_pair(struct qlearn *table, struct qlearn_entry before,
                         struct qlearn_entry after)
{
    double kept = 1; /* of the value before */
    for (uint64_t visit = before.visits + 1; visit <= after.visits; visit++)
        kept *= 1 - qlearn_step_size(&qlearn_params(table)->step_size, visit);
    struct qlearn_estimate target = {.q = (after.q - kept * before.q) / (1 - kept)};
    if (!(fabs(target.q) <= qlearn_bound(table)))
        target.q = after.q;
    for (uint64_t visit = before.visits; visit < after.visits; visit++)
        if (qlearn_apply(table, after.state, after.action, &target).status == QLEARN_NO_MEMORY)
            return false;
    return true;
}

/* A remap profile has lost its pairs to the upgrade, so the table alone would miss its counts. */
static void save_blend(struct store *store, struct store_profile ours, struct qlearn *table,
                       const struct store_profile *base, const struct store_profile *theirs)
{
    uint64_t updates = ours.header.updates + (theirs->header.updates - base->header.updates);
    replay_counts(&ours, base, theirs);
    replay_save(store, &ours, table);
    ours.header.updates = MIN(updates, QLEARN_MAX_INTEGER);
    ours.header.sigma = MAX(ours.header.sigma, theirs->header.sigma);
    store_save_profile(store, &ours);
}

/* For a profile that others have taught too. `base` has no pairs if the run created it. */
static void blend_profile(struct old_run *run, struct store_profile ours,
                          const struct store_profile *base, const struct store_profile *theirs)
{
    struct qlearn *table = load(run, run->store, &ours);
    struct qlearn *learned = load(run, run->changed, theirs);
    struct qlearn *start = base->pairs ? load(run, run->base, base) : NULL;
    bool sound = table && learned && (start || !base->pairs);
    for (size_t i = 0; sound && i < theirs->pairs; i++) {
        struct qlearn_entry after = qlearn_entry_at(learned, i);
        struct qlearn_entry before = {.q = theirs->params.reset_value};
        if (start)
            before = qlearn_entry(start, after.state, after.action);
        if (!relearn_pair(table, before, after))
            store_fail(run->store, SQLITE_NOMEM, "out of memory");
    }
    if (sound)
        save_blend(run->store, ours, table, base, theirs);
    qlearn_destroy(table);
    qlearn_destroy(learned);
    qlearn_destroy(start);
}

static void copy_jobs(struct old_run *run, const struct store_key *from, const struct store_key *to)
{
    struct store_job jobs[STORE_JOBS_KEPT];
    struct store_point points[STORE_SERIES_POINTS];
    for (size_t i = store_list_jobs(run->changed, from, INT64_MAX, jobs, STORE_JOBS_KEPT);
         i-- > 0;) {
        struct store_job job = {.points = points};
        if (jobs[i].id > run->base->last_job && store_find_job(run->changed, jobs[i].id, &job)) {
            job.id = cell_next_job(run->database, run->store->last_job);
            job.profile = *to;
            store_save_job(run->store, &job);
        }
    }
    store_trim_jobs(run->store, to);
}

static void merge_profile(struct old_run *run, const struct store_profile *theirs)
{
    struct store_key key = theirs->key;
    struct store_profile base = {0}, ours;
    bool in_base = store_find_profile(run->base, &key, &base);
    bool in_ours = store_find_profile(run->store, &key, &ours);
    if (in_base && (is_unchanged(theirs, &base) || !in_ours))
        return;
    if (!in_ours || (in_base && (is_unchanged(&ours, &base) || !descends_from(theirs, &base)))) {
        copy_profile(run, *theirs, &key);
    } else if (!replay_same_kind(&ours, theirs)) {
        key = replay_side_key(&key, run->name);
        copy_profile(run, *theirs, &key);
    } else if (!in_base || descends_from(&ours, &base)) {
        blend_profile(run, ours, &base, theirs);
    }
    copy_jobs(run, &theirs->key, &key);
}

/* What the run deleted goes, unless somebody else has taught it more. */
static void merge_deletion(struct old_run *run, const struct store_profile *base)
{
    struct store_profile found;
    if (!store_find_profile(run->changed, &base->key, &found) &&
        store_find_profile(run->store, &base->key, &found) && is_unchanged(&found, base))
        store_delete_profile(run->store, &base->key);
}

static void for_each_profile(struct old_run *run, struct store *of,
                             void (*visit)(struct old_run *, const struct store_profile *))
{
    struct store_profile profile = {.key.owner = STORE_ANYONE};
    for (struct store_key after = profile.key;
         !run->store->failure && store_list_profiles(of, STORE_ANYONE, &after, &profile, 1);
         after = profile.key)
        visit(run, &profile);
}

static void merge_opened(struct old_run *run)
{
    for_each_profile(run, run->changed, merge_profile);
    for_each_profile(run, run->base, merge_deletion);
    const struct store *read = run->base->failure ? run->base : run->changed;
    if (read->failure)
        store_fail(run->store, read->failure, "%s", read->error);
    replay_set_progress(run->store, run->name, 1);
}

/* A copy beside the draft, since opening upgrades it. A missing base stands for an empty one. */
static struct store *open_copy(struct old_run *run, const char *suffix)
{
    struct path original = path_format("%s", runs_file(run->database, run->name, suffix));
    struct path copy = path_format("%s%s", run->store->path, suffix);
    struct stat like = runs_access(run->database);
    bool copied = file_copy_named(original.text, copy.text, like)
                      ? file_copy_wal(original.text, copy.text, like)
                      : errno == ENOENT && close(file_create(copy.text, like)) == 0;
    struct store *store = copied ? store_open_copy(copy.text) : NULL;
    enum store_status status = store ? store_status(store) : STORE_FAILED;
    run->damaged |= status == STORE_REFUSED;
    if (status != STORE_OK && status != STORE_REFUSED)
        store_fail(run->store, SQLITE_IOERR, "%s", store ? store->error : strerror(errno));
    unlink(copy.text);
    return store;
}

json_t *format_1_merge(struct store *store, const char *database)
{
    json_t *merged = json_object();
    struct listing listing;
    listing_open(&listing, runs_folder(database));
    for (const char *claim; (claim = listing_next(&listing, CLAIM));) {
        struct name name = name_of(claim);
        struct old_run run = {database, name.text, store, .damaged = false};
        if (!replay_progress(store, run.name) &&
            (access(runs_file(database, run.name, ".db"), F_OK) == 0 || errno != ENOENT)) {
            run.changed = open_copy(&run, ".db");
            run.base = open_copy(&run, ".base");
            if (!run.damaged && !store->failure)
                merge_opened(&run);
        }
        store_close(run.changed);
        store_close(run.base);
        json_object_set_new_nocheck(merged, run.name, json_boolean(run.damaged));
    }
    listing_close(&listing);
    return merged;
}

/* The claim goes last, so that whatever a kill leaves behind is found again. */
void format_1_remove(const char *database, json_t *merged, store_warn_fn *warn)
{
    static const char *const suffixes[] = {".db",    ".db-wal",   ".db-shm",   ".db-journal",
                                           ".base",  ".base-wal", ".base-shm", ".base-journal",
                                           ".draft", ".socket",   CLAIM};
    const char *name;
    const json_t *damaged;
    json_object_foreach (merged, name, damaged) {
        for (size_t i = 0; json_is_false(damaged) && i < sizeof suffixes / sizeof *suffixes; i++)
            unlink(runs_file(database, name, suffixes[i]));
        if (rename(runs_file(database, name, CLAIM), runs_file(database, name, ".damaged")) == 0)
            warn("the damaged part of %s is left out", runs_file(database, name, ".db"));
    }
}
