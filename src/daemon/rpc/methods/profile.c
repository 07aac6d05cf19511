/* Looks at profiles and looks after them: get, list, restore, reset and delete. */
#include <inttypes.h>
#include <stdio.h>

#include "daemon/limits.h"
#include "daemon/log.h"
#include "daemon/rpc/methods/access.h"
#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/handlers.h"
#include "daemon/state/changes.h"

static void answer_once_saved(struct request *request, const struct profile *profile)
{
    request_answer(request, profile_to_json(profile));
    request->durable = true;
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
    const struct profile *profile = usable_profile(request, method_profile_get);
    if (!profile)
        return;
    json_t *result = profile_to_json(profile), *entries = json_array();
    json_object_set_new(result, "entries", entries);
    for (; index < end && index < profile->stored.pairs; index++)
        json_array_append_new(entries,
                              entry_to_json(qlearn_entry_at(profile->live->learned.table, index)));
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
    struct profile *profile = usable_profile(request, method_profile_restore);
    if (!profile)
        return;
    if (!qlearn_restore(profile->live->learned.table)) {
        request_fail(request, ERROR_CONFLICT, "profile '%s' has no truncation to undo",
                     profile->stored.key.name);
        return;
    }
    profile_changed(profile);
    log_action(request, profile, "restored");
    answer_once_saved(request, profile);
}

/* A remap profile of any encoding starts again in today's. */
void method_profile_reset(struct request *request)
{
    struct profile *profile = existing_profile(request, method_profile_reset);
    if (!profile)
        return;
    const struct store_profile *stored = &profile->stored;
    if (stored->encoding != STORE_CUSTOM)
        start_profile(request, profile, ADVISOR_ENCODING, &advisor_params);
    else if (profile_sound(request, &stored->key, qlearn_check_params(&stored->params)))
        start_profile(request, profile, STORE_CUSTOM, &stored->params);
    if (request->error)
        return;
    log_action(request, profile, "reset");
    answer_once_saved(request, profile);
}

void method_profile_delete(struct request *request)
{
    struct profile *profile = existing_profile(request, method_profile_delete);
    if (!profile)
        return;
    profile_delete(profile);
    log_action(request, profile, "deleted");
    request->durable = true;
}

struct profile_listing {
    int64_t owner;
    struct store_key after;
    size_t limit;
    size_t count;
    struct store_profile *rows; /* one more than the limit, to see whether more follow */
};

static bool read_listing(struct request *request, struct store *store)
{
    struct profile_listing *list = request->context;
    store_begin_read(store);
    list->count =
        store_list_profiles(store, list->owner, &list->after, list->rows, list->limit + 1);
    return store_end(store);
}

/* The cursor is the last key, as "owner:name". */
static void answer_listing(struct request *request)
{
    if (request->error)
        return;
    const struct profile_listing *list = request->context;
    json_t *profiles = json_array();
    for (size_t i = 0; i < list->count && i < list->limit; i++) {
        const struct store_profile *row = &list->rows[i];
        struct qlearn *table = store_profile_table(row, &(struct qlearn_fault){0});
        uint64_t jobs = profiles_live_jobs(request->service->profiles, &row->key);
        json_array_append_new(profiles, stored_profile_to_json(row, table, jobs));
        qlearn_destroy(table);
    }
    const struct store_key *last = &list->rows[list->limit - 1].key;
    json_t *cursor =
        list->count > list->limit ? json_sprintf("%" PRId64 ":%s", last->owner, last->name) : NULL;
    request_answer(request, json_pack("{so so*}", "profiles", profiles, "cursor", cursor));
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
    struct profile_listing *list = request->context = request_allocate(request, sizeof *list);
    *list = (struct profile_listing){.owner = param_listed_owner(params),
                                     .limit = param_limit(params, PAGE_ITEMS)};
    list->rows = request_allocate(request, (list->limit + 1) * sizeof *list->rows);
    bool continued = param_has_cursor(params);
    if (continued)
        read_list_cursor(params, &list->after);
    if (!request->error)
        request_offload(request, request->service->readers,
                        continued ? READ_AS_IS : READ_AFTER_SAVING, read_listing, answer_listing);
}
