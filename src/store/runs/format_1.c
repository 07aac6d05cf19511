/*
 * JOB.base is the user's database as a job found it, JOB.db is a copy that the job has changed, and
 * JOB.claim says that they are there. Their difference is replayed like a batch.
 */
#include "store/runs/format_1.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "store/internal.h"
#include "store/runs/replay.h"

struct claim {
    const char *database;
    struct name name;
    struct store *store, base, changed;
    struct batch_change *changes;
    bool damaged;
};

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

/* The updates are unknown, so each pair repeats the one cost that would have done the same. */
static bool retrace(const struct qlearn *start, const struct qlearn *end,
                    struct qlearn_trace *trace)
{
    struct qlearn *tracer = qlearn_create(qlearn_params(end));
    if (!tracer)
        return false;
    qlearn_start_trace(tracer);
    bool traced = true;
    for (size_t i = 0; i < qlearn_pair_count(end); i++) {
        struct qlearn_entry after = qlearn_entry_at(end, i);
        struct qlearn_entry before = qlearn_entry(start, after.state, after.action);
        double kept = 1; /* of the value before */
        for (uint64_t visit = before.visits + 1; visit <= after.visits; visit++)
            kept *= 1 - qlearn_step_size(&qlearn_params(end)->step_size, visit);
        double cost = (after.q - kept * before.q) / (1 - kept);
        struct qlearn_transition step = {after.state, after.action, .next = QLEARN_ABSORBING,
                                         .cost = fabs(cost) <= qlearn_bound(end) ? cost : after.q};
        for (uint64_t visit = before.visits; visit < after.visits; visit++)
            traced &= qlearn_update(tracer, &step).status != QLEARN_NO_MEMORY;
    }
    *trace = qlearn_take_trace(tracer);
    qlearn_destroy(tracer);
    return traced;
}

static void read_new_jobs(struct claim *claim, struct batch_change *change)
{
    for (struct store_job last = {.id = INT64_MAX};
         store_list_jobs(&claim->changed, &change->profile.key, last.id, &last, 1) &&
         last.id > claim->base.last_job;) {
        struct store_job *job = calloc(1, sizeof *job);
        store_require(claim->store, job);
        if (!job)
            return;
        store_find_job(&claim->changed, last.id, job);
        DL_PREPEND(change->jobs, job);
    }
}

/* NULL when out of memory. */
static struct batch_change *add_change(struct claim *claim, enum store_change kind,
                                       const struct store_profile *profile)
{
    struct batch_change change = {claim->name, .number = 1, .kind = kind, .profile = *profile};
    snprintf(change.generation, GENERATION_SIZE, "%s",
             replay_generation(claim->store, &profile->key));
    struct batch_change *added = batch_add(&claim->changes, &change);
    store_require(claim->store, added);
    return added;
}

/* A profile that nobody else has taught is copied exactly. */
static void add_profile(struct claim *claim, const struct store_profile *theirs)
{
    struct store_profile base = {0}, ours;
    bool in_base = store_find_profile(&claim->base, &theirs->key, &base);
    bool in_ours = store_find_profile(claim->store, &theirs->key, &ours);
    if (in_base && (is_unchanged(theirs, &base) || !in_ours))
        return;
    bool exact =
        !in_ours || (in_base && (is_unchanged(&ours, &base) || !descends_from(theirs, &base)));
    struct qlearn_fault fault;
    struct qlearn *end = store_load_table(&claim->changed, theirs, &fault);
    struct qlearn *start = in_base ? store_load_table(&claim->base, &base, &fault)
                                   : store_profile_table(theirs, &fault);
    struct batch_change *change;
    if (!start || !end) {
        claim->damaged = true;
    } else if ((change = add_change(claim, exact ? STORE_REPLACED : STORE_LEARNED, theirs))) {
        change->before = base;
        if (!exact && in_base && !descends_from(&ours, &base))
            snprintf(change->generation, sizeof change->generation, "past");
        read_new_jobs(claim, change);
        if (exact)
            change->pairs = store_copy_pairs(&claim->changed, theirs);
        else
            store_require(claim->store, retrace(start, end, &change->trace));
    }
    qlearn_destroy(start);
    qlearn_destroy(end);
}

/* What the job deleted goes, unless somebody else has taught it more. */
static void add_deletion(struct claim *claim, const struct store_profile *base)
{
    struct store_profile found;
    if (!store_find_profile(&claim->changed, &base->key, &found) &&
        store_find_profile(claim->store, &base->key, &found) && is_unchanged(&found, base))
        add_change(claim, STORE_DELETED, base);
}

/* A copy, since opening upgrades it. A missing base stands for an empty one. */
static void open_copy(struct claim *claim, struct store *store, const char *suffix)
{
    struct path original = runs_path(claim->database, claim->name.text, suffix);
    struct path copy = path_format("%s%s", claim->store->file, suffix);
    struct stat like = runs_access(claim->database);
    store_require(store, file_copy_named(original.text, copy.text, like)
                             ? file_copy_wal(original.text, copy.text, like)
                             : errno == ENOENT && close(file_create(copy.text, like)) == 0);
    store_open_copy(store, copy.text);
    unlink(copy.text);
}

static void close_copy(struct claim *claim, struct store *store)
{
    if (store->failure == STORE_REFUSED)
        claim->damaged = true;
    else if (store->failure)
        store_fail(claim->store, STORE_FAILED, "%s", store->error);
    store_close(store);
}

bool format_1_replay(struct store *store, const char *database, struct name name)
{
    if (replay_progress(store, name.text) || store->failure ||
        (access(runs_file(database, name.text, ".db"), F_OK) != 0 && errno == ENOENT))
        return true;
    struct claim claim = {database, name, .store = store};
    open_copy(&claim, &claim.changed, ".db");
    open_copy(&claim, &claim.base, ".base");
    for (struct store_profile each = {0}; store_next_profile(&claim.changed, &each);)
        add_profile(&claim, &each);
    for (struct store_profile each = {0}; store_next_profile(&claim.base, &each);)
        add_deletion(&claim, &each);
    close_copy(&claim, &claim.changed);
    close_copy(&claim, &claim.base);
    if (!claim.changed.failure && !claim.base.failure)
        replay_changes(store, &claim.changes);
    batch_free(claim.changes);
    return !claim.damaged;
}
