/*
 * RUN.base is the user's database as a job found it, RUN.db is a copy that the job has changed, and
 * RUN.claim says that they are there. Their difference is replayed like a batch.
 */
#include "store/runs/format_1.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "store/internal.h"
#include "store/runs/replay.h"

struct claim {
    const char *database;
    struct name name;
    struct store *store, *base, *changed;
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

static bool read_new_jobs(const struct claim *claim, struct batch_change *change)
{
    for (struct store_job last = {.id = INT64_MAX};
         store_list_jobs(claim->changed, &change->profile.key, last.id, &last, 1) &&
         last.id > claim->base->last_job;) {
        struct finished_job *job = calloc(1, sizeof *job);
        if (job)
            DL_PREPEND(change->jobs, job);
        if (!job || !(job->stored.points = calloc(STORE_SERIES_POINTS, sizeof *last.points)))
            return false;
        store_find_job(claim->changed, last.id, &job->stored);
    }
    return true;
}

/* NULL when out of memory. */
static struct batch_change *add_change(struct claim *claim, enum store_change kind,
                                       const struct store_profile *profile)
{
    struct batch_change *change = malloc(sizeof *change);
    if (!change) {
        store_fail(claim->store, SQLITE_NOMEM, "out of memory");
        return NULL;
    }
    *change = (struct batch_change){claim->name, .number = 1, .kind = kind, .profile = *profile};
    replay_generation(claim->store, &profile->key, change->generation);
    DL_APPEND(claim->changes, change);
    return change;
}

/* A profile that nobody else has taught is copied exactly. */
static void add_profile(struct claim *claim, const struct store_profile *theirs)
{
    struct store_profile base = {0}, ours;
    bool in_base = store_find_profile(claim->base, &theirs->key, &base);
    bool in_ours = store_find_profile(claim->store, &theirs->key, &ours);
    if (in_base && (is_unchanged(theirs, &base) || !in_ours))
        return;
    bool exact =
        !in_ours || (in_base && (is_unchanged(&ours, &base) || !descends_from(theirs, &base)));
    struct qlearn_fault fault;
    struct qlearn *end = store_load_table(claim->changed, theirs, &fault);
    struct qlearn *start = in_base ? store_load_table(claim->base, &base, &fault)
                                   : store_profile_table(theirs, &fault);
    struct batch_change *change;
    if (!start || !end) {
        claim->damaged = true;
    } else if ((change = add_change(claim, exact ? STORE_REPLACED : STORE_LEARNED, theirs))) {
        change->before = base;
        if (!exact && in_base && !descends_from(&ours, &base))
            snprintf(change->generation, sizeof change->generation, "past");
        if (!read_new_jobs(claim, change) ||
            !(exact ? (change->pairs = store_copy_pairs(claim->changed, theirs)) != NULL
                    : retrace(start, end, &change->trace)))
            store_fail(claim->store, SQLITE_NOMEM, "out of memory");
    }
    qlearn_destroy(start);
    qlearn_destroy(end);
}

/* What the job deleted goes, unless somebody else has taught it more. */
static void add_deletion(struct claim *claim, const struct store_profile *base)
{
    struct store_profile found;
    if (!store_find_profile(claim->changed, &base->key, &found) &&
        store_find_profile(claim->store, &base->key, &found) && is_unchanged(&found, base))
        add_change(claim, STORE_DELETED, base);
}

static void for_each_profile(struct claim *claim, struct store *of,
                             void (*visit)(struct claim *, const struct store_profile *))
{
    struct store_profile profile = {.key.owner = STORE_ANYONE};
    for (struct store_key after = profile.key;
         !claim->store->failure && store_list_profiles(of, STORE_ANYONE, &after, &profile, 1);
         after = profile.key)
        visit(claim, &profile);
}

/* A copy, since opening upgrades it. A missing base stands for an empty one. */
static struct store *open_copy(struct claim *claim, const char *suffix)
{
    struct path original = path_format("%s", runs_file(claim->database, claim->name.text, suffix));
    struct path copy = path_format("%s%s", claim->store->path, suffix);
    struct stat like = runs_access(claim->database);
    bool copied = file_copy_named(original.text, copy.text, like)
                      ? file_copy_wal(original.text, copy.text, like)
                      : errno == ENOENT && close(file_create(copy.text, like)) == 0;
    struct store *store = copied ? store_open_copy(copy.text) : NULL;
    enum store_status status = store ? store_status(store) : STORE_FAILED;
    claim->damaged |= status == STORE_REFUSED;
    if (status != STORE_OK && status != STORE_REFUSED)
        store_fail(claim->store, SQLITE_IOERR, "%s", store ? store->error : strerror(errno));
    unlink(copy.text);
    return store;
}

bool format_1_replay(struct store *store, const char *database, struct name name)
{
    if (replay_progress(store, name.text) ||
        (access(runs_file(database, name.text, ".db"), F_OK) != 0 && errno == ENOENT))
        return true;
    struct claim claim = {database, name, .store = store};
    claim.changed = open_copy(&claim, ".db");
    claim.base = open_copy(&claim, ".base");
    if (!claim.damaged && !store->failure) {
        for_each_profile(&claim, claim.changed, add_profile);
        for_each_profile(&claim, claim.base, add_deletion);
        const struct store *read = claim.base->failure ? claim.base : claim.changed;
        if (read->failure)
            store_fail(store, read->failure, "%s", read->error);
        replay_changes(store, &claim.changes);
    }
    batch_free(claim.changes);
    store_close(claim.changed);
    store_close(claim.base);
    return !claim.damaged;
}
