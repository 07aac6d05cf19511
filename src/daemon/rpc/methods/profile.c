/* Looks at profiles and looks after them. */
#include <inttypes.h>

#include "daemon/limits.h"
#include "daemon/log.h"
#include "daemon/rpc/methods/access.h"
#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/state/changes.h"

static json_t *entry_to_json(struct qlearn_entry entry)
{
    return json_pack("{sI sI sf sI so}", "state", (json_int_t)entry.state, "action",
                     (json_int_t)entry.action, "q", entry.q, "visits", (json_int_t)entry.visits,
                     "error", isfinite(entry.error) ? json_real(entry.error) : json_null());
}

static void method_get(struct request *request)
{
    struct params params = request->params;
    uint64_t index =
        param_has_cursor(params) ? param_integer(params, "cursor", 0, QLEARN_MAX_INTEGER) : 0;
    uint64_t end = index + param_limit(params, PAGE_ENTRIES);
    const struct profile *profile = usable_profile(request);
    json_t *result = profile_to_json(profile), *entries = json_array();
    json_object_set_new(result, "entries", entries);
    for (; index < end && index < profile->stored.pairs; index++)
        json_array_append_new(entries,
                              entry_to_json(qlearn_entry_at(profile->live->learned.table, index)));
    if (index < profile->stored.pairs)
        json_object_set_new(result, "cursor", json_integer((json_int_t)index));
    request_answer(request, result);
}

static void conclude(struct request *request, const struct profile *profile, const char *action)
{
    log_info("uid %" PRId64 " %s profile '%s' of uid %" PRId64, request->caller->user->uid, action,
             profile->stored.key.name, profile->stored.key.owner);
    if (profile->exists)
        request_answer(request, profile_to_json(profile));
    request->durable = true;
}

static void method_restore(struct request *request)
{
    struct profile *profile = usable_profile(request);
    if (!qlearn_restore(profile->live->learned.table))
        request_fail(request, ERROR_CONFLICT, "profile '%s' has no truncation to undo",
                     profile->stored.key.name);
    profile_changed(profile);
    conclude(request, profile, "restored");
}

/* A remap profile of any encoding starts again in today's. */
static void method_reset(struct request *request)
{
    struct profile *profile = existing_profile(request);
    const struct store_profile *stored = &profile->stored;
    bool custom = stored->encoding == STORE_CUSTOM;
    const struct qlearn_params *params = custom ? &stored->params : &advisor_params;
    check_sound(request, &stored->key, qlearn_check_params(params));
    start_profile(request, profile, custom ? STORE_CUSTOM : ADVISOR_ENCODING, params);
    conclude(request, profile, "reset");
}

static void method_delete(struct request *request)
{
    struct profile *profile = existing_profile(request);
    profile_delete(profile);
    conclude(request, profile, "deleted");
}

struct profile_listing {
    int64_t owner;
    struct store_key after;
    size_t limit;
    size_t count;
    struct store_profile *rows; /* one more than the limit, to see whether more follow */
};

static void read_listing(struct request *request)
{
    struct profile_listing *list = request->context;
    list->count =
        store_list_profiles(&pool_reader, list->owner, &list->after, list->rows, list->limit + 1);
}

/* The cursor is the last key, as "owner:name". */
static void answer_listing(struct request *request)
{
    const struct profile_listing *list = request->context;
    json_t *profiles = json_array();
    for (size_t i = 0; i < list->count && i < list->limit; i++) {
        const struct store_profile *row = &list->rows[i];
        struct qlearn *table = store_profile_table(row, &(struct qlearn_fault){0});
        uint64_t jobs = profiles_live_jobs(&row->key);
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
    if (!colon || *colon != ':')
        param_refuse(params, "cursor", "must be one that this method returned");
    snprintf(after->name, sizeof after->name, "%s", colon + 1);
}

static void method_list(struct request *request)
{
    struct params params = request->params;
    struct profile_listing *list = request->context = request_allocate(request, sizeof *list);
    *list = (struct profile_listing){.owner = param_listed_owner(params),
                                     .limit = param_limit(params, PAGE_ITEMS)};
    list->rows = request_allocate(request, (list->limit + 1) * sizeof *list->rows);
    bool continued = param_has_cursor(params);
    if (continued)
        read_list_cursor(params, &list->after);
    request_offload(request, POOL_READERS, continued ? READ_AS_IS : READ_AFTER_SAVING, read_listing,
                    answer_listing);
}

const struct method profile_methods[] = {
    {"profile.get", method_get, .parameters = {"profile", "owner", "cursor", "limit"}},
    {"profile.list", method_list, .parameters = {"owner", "cursor", "limit"}},
    {"profile.restore", method_restore, .parameters = {"profile", "owner"}},
    {"profile.reset", method_reset, .parameters = {"profile", "owner"}},
    {"profile.delete", method_delete, .parameters = {"profile", "owner"}},
    {0},
};
