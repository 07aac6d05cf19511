/* Looks at profiles and looks after them: get, list, restore, reset and delete. */
#include <inttypes.h>
#include <stdio.h>

#include "daemon/rpc/methods/internal.h"
#include "daemon/rpc/rpc.h"
#include "daemon/util.h"

bool profile_found(struct request *request, const struct store_key *key, bool exists)
{
    if (!exists)
        request_fail(request, ERROR_NOT_FOUND, "there is no profile '%s'", key->name);
    return exists;
}

bool profile_sound(struct request *request, const struct store_key *key, struct qlearn_fault fault)
{
    if (fault.reason)
        request_fail(request, ERROR_CONFLICT, "profile '%s' cannot be used: its %s %s", key->name,
                     fault.field, fault.reason);
    return !fault.reason;
}

bool profile_usable(struct request *request, const struct profile *profile)
{
    return profile_found(request, &profile->stored.key, profile->exists) &&
           profile_sound(request, &profile->stored.key, profile->fault);
}

bool room_for_profile(struct request *request, const struct user *owner)
{
    return request_within_limit(request, "profiles", owner->stored.profiles + 1,
                                request->service->settings.max_profiles);
}

/* The table needs no pairs. Without one, the bound is unknown. */
static json_t *describe(const struct store_profile *profile, const struct qlearn *table,
                        uint64_t jobs)
{
    /* clang-format off */
    return json_pack("{so sI ss sI so* so so so sI sI sI sI sI so sb}",
                     "profile", rpc_string(profile->key.name),
                     "owner", (json_int_t)profile->key.owner,
                     "kind", profile->encoding == STORE_CUSTOM ? "custom" : "remap",
                     "encoding", (json_int_t)profile->encoding,
                     "parameters", learner_params_to_json(&profile->params),
                     "memory", store_memory_to_json(profile),
                     "created", json_finite(profile->created),
                     "used", json_finite(profile->used),
                     "runs", (json_int_t)profile->runs,
                     "jobs", (json_int_t)jobs,
                     "updates", (json_int_t)profile->header.updates,
                     "pairs", (json_int_t)profile->pairs,
                     "sigma", (json_int_t)profile->header.sigma,
                     "bound", table ? json_real(qlearn_bound(table)) : json_null(),
                     "restorable", table && qlearn_can_restore(table));
    /* clang-format on */
}

static json_t *describe_loaded(const struct profile *profile)
{
    struct store_profile snapshot = profile_snapshot(profile);
    return describe(&snapshot, profile->model->learned.table, profile->model->jobs);
}

void answer_saved_profile(struct request *request, const struct profile *profile)
{
    request_answer(request, describe_loaded(profile));
    request->durable = true;
}

/* The profile that the request names, if it exists. */
static struct profile *named_profile(struct request *request, request_step *step)
{
    struct store_key key;
    param_key(params_of(request), &key);
    struct profile *profile = request_profile(request, &key, step);
    return profile && profile_found(request, &key, profile->exists) ? profile : NULL;
}

static json_t *entry_to_json(struct qlearn_entry entry)
{
    return json_pack("{sI sI sf sI so}", "state", (json_int_t)entry.state, "action",
                     (json_int_t)entry.action, "q", entry.q, "visits", (json_int_t)entry.visits,
                     "error", isfinite(entry.error) ? json_real(entry.error) : json_null());
}

void method_profile_get(struct request *request)
{
    struct params params = params_of(request);
    uint64_t index =
        param_has_cursor(params) ? param_integer(params, "cursor", 0, QLEARN_MAX_INTEGER) : 0;
    uint64_t end = index + param_limit(params, PAGE_ENTRIES);
    const struct profile *profile = named_profile(request, method_profile_get);
    if (!profile || !profile_usable(request, profile))
        return;
    json_t *result = describe_loaded(profile), *entries = json_array();
    json_object_set_new(result, "entries", entries);
    for (; index < end && index < profile->stored.pairs; index++)
        json_array_append_new(entries,
                              entry_to_json(qlearn_entry_at(profile->model->learned.table, index)));
    if (index < profile->stored.pairs)
        json_object_set_new(result, "cursor", json_integer((json_int_t)index));
    request_answer(request, result);
}

static void log_action(const struct request *request, const struct profile *profile,
                       const char *action)
{
    log_info("uid %" PRId64 " %s profile '%s' of uid %" PRId64, request->caller->user->uid, action,
             profile->stored.key.name, profile->stored.key.owner);
}

void method_profile_restore(struct request *request)
{
    struct profile *profile = named_profile(request, method_profile_restore);
    if (!profile || !profile_usable(request, profile))
        return;
    if (!qlearn_restore(profile->model->learned.table)) {
        request_fail(request, ERROR_CONFLICT, "profile '%s' has no truncation to undo",
                     profile->stored.key.name);
        return;
    }
    profile_changed(profile);
    log_action(request, profile, "restored");
    answer_saved_profile(request, profile);
}

void method_profile_reset(struct request *request)
{
    struct profile *profile = named_profile(request, method_profile_reset);
    if (!profile || !profile_usable(request, profile))
        return;
    if (!profile_start_afresh(profile, profile->stored.encoding, &profile->stored.params)) {
        request_fail(request, ERROR_INTERNAL, "out of memory");
        return;
    }
    log_action(request, profile, "reset");
    answer_saved_profile(request, profile);
}

void method_profile_delete(struct request *request)
{
    struct profile *profile = named_profile(request, method_profile_delete);
    if (!profile)
        return;
    profile_delete(profile);
    log_action(request, profile, "deleted");
    request_answer_text(request, "{}");
    request->durable = true;
}

struct listing {
    int64_t owner;
    struct store_key after;
    size_t limit;
    size_t count;
    struct store_profile *rows; /* one more than the limit, to see whether more follow */
    json_t *profiles;
};

static bool read_listing(struct request *request, struct store *store)
{
    struct listing *list = request->context;
    store_begin_read(store);
    list->count =
        store_list_profiles(store, list->owner, &list->after, list->rows, list->limit + 1);
    for (size_t i = 0; i < list->count && i < list->limit; i++) {
        struct qlearn *table = store_profile_table(&list->rows[i], &(struct qlearn_fault){0});
        json_array_append_new(list->profiles, describe(&list->rows[i], table, 0));
        qlearn_destroy(table);
    }
    return store_end(store);
}

/* The cursor is the last key, as "owner:name". */
static void answer_listing(struct request *request)
{
    if (request->error)
        return;
    const struct listing *list = request->context;
    for (size_t i = 0; i < json_array_size(list->profiles); i++) {
        uint64_t jobs = profiles_live_jobs(request->service->profiles, &list->rows[i].key);
        json_integer_set(json_object_get(json_array_get(list->profiles, i), "jobs"),
                         (json_int_t)jobs);
    }
    const struct store_key *last = &list->rows[list->limit - 1].key;
    json_t *cursor =
        list->count > list->limit ? json_sprintf("%" PRId64 ":%s", last->owner, last->name) : NULL;
    request_answer(request, json_pack("{so so*}", "profiles", list->profiles, "cursor", cursor));
}

static void read_list_cursor(struct params params, struct store_key *after)
{
    const char *cursor = json_string_value(param_value(params, "cursor"));
    char *colon = NULL;
    if (cursor)
        after->owner = strtoll(cursor, &colon, 10);
    if (colon && *colon == ':')
        snprintf(after->name, sizeof after->name, "%s", colon + 1);
    else
        param_refuse(params, "cursor", "must be one that this method returned");
}

void method_profile_list(struct request *request)
{
    struct params params = params_of(request);
    struct listing *list = request->context = request_allocate(request, sizeof *list);
    *list = (struct listing){.owner = param_listed_owner(params),
                             .limit = param_limit(params, PAGE_ITEMS),
                             .profiles = json_array()};
    list->rows = request_allocate(request, (list->limit + 1) * sizeof *list->rows);
    bool continued = param_has_cursor(params);
    if (continued)
        read_list_cursor(params, &list->after);
    if (!request->error)
        request_offload(request, request->service->readers,
                        continued ? READ_AS_IS : READ_AFTER_SAVING, read_listing, answer_listing);
}
