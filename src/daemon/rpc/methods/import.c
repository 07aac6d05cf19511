/* Stages exported profiles on a connection, and installs all of them or none. */
#include <inttypes.h>

#include "daemon/rpc/methods/internal.h"
#include "daemon/util.h"

struct staged {
    struct profile *target; /* held, so that the commit need not wait for the disk */
    struct store_profile contents;
    struct qlearn *table;
    struct store_pair *pairs;
    UT_hash_handle hh;
};

void import_drop(struct caller *caller, struct service *service)
{
    struct staged *staged = caller->staged, *next;
    HASH_CLEAR(hh, caller->staged);
    for (; staged; staged = next) {
        next = staged->hh.next;
        caller->user->staged.profiles--;
        caller->user->staged.pairs -= staged->contents.pairs;
        profile_release(staged->target);
        profiles_discard_table(service->profiles, staged->table);
        free(staged->pairs);
        free(staged);
    }
}

static void check_columns(struct params header)
{
    const json_t *columns = param_array(header, "columns", 1, QLEARN_RECORD_FIELDS);
    for (size_t i = 0; i < QLEARN_RECORD_FIELDS; i++)
        if (!json_equal(json_array_get(columns, i), json_string(qlearn_record_fields[i].name)))
            param_refuse(header, "columns", "must have %s as item %zu",
                         qlearn_record_fields[i].name, i);
}

static void read_memory(struct params header, struct store_profile *contents)
{
    struct params memory = param_object(header, "memory", NULL);
    const char *name;
    json_t *value;
    json_object_foreach (memory.object, name, value)
        param_number(memory, name, ANY_NUMBER);
    store_memory_from_json(contents, memory.object);
}

static void read_header(struct params header, struct store_profile *contents)
{
    if (param_integer(header, "format", 1, UINT32_MAX) > EXPORT_FORMAT)
        param_refuse(header, "format", "is newer than the %d that this qremapd reads",
                     EXPORT_FORMAT);
    params_allow(header,
                 NAMES("format", "encoding", "parameters", "memory", "created", "used", "runs",
                       "pairs", "columns", "updates", "sigma", "epoch", "saved_epoch"));
    contents->encoding = (uint32_t)param_integer(header, "encoding", 0, UINT32_MAX);
    if (contents->encoding == STORE_CUSTOM)
        contents->params =
            read_learner_params(param_object(header, "parameters", NAMES(LEARNER_PARAMETERS)));
    read_memory(header, contents);
    contents->created = param_number(header, "created", FROM_ZERO);
    contents->used = param_number(header, "used", FROM_ZERO);
    contents->runs = param_integer(header, "runs", 0, QLEARN_MAX_INTEGER);
    contents->pairs = param_integer(header, "pairs", 0, QLEARN_MAX_INTEGER);
    for (size_t i = 0; i < QLEARN_HEADER_FIELDS; i++) {
        const struct qlearn_field *field = &qlearn_header_fields[i];
        *(uint64_t *)((char *)&contents->header + field->offset) =
            param_integer(header, field->name, 0, QLEARN_MAX_INTEGER);
    }
    check_columns(header);
}

static bool within_limits(struct request *request, struct holdings holdings)
{
    const struct settings *settings = &request->service->settings;
    return request_within_limit(request, "profiles", holdings.profiles, settings->max_profiles) &&
           request_within_limit(request, "pairs", holdings.pairs, settings->max_pairs);
}

static struct staged *stage(struct request *request, struct profile *target)
{
    struct params header = param_object(params_of(request), "header", NULL);
    struct store_profile contents = {0};
    read_header(header, &contents);
    struct caller *caller = request->caller;
    struct holdings total = {caller->user->staged.profiles + 1,
                             caller->user->staged.pairs + contents.pairs};
    if (request->error || !within_limits(request, total))
        return NULL;
    struct qlearn_fault fault;
    struct qlearn *table = store_profile_table(&contents, &fault);
    if (!table) {
        param_refuse(header, fault.field, "%s", fault.reason);
        return NULL;
    }
    struct staged *staged = NEW(struct staged);
    *staged = (struct staged){.target = target, .contents = contents, .table = table};
    HASH_ADD_PTR(caller->staged, target, staged);
    profile_hold(target);
    caller->user->staged = total;
    return staged;
}

static struct qlearn_fault read_record(const json_t *row, struct qlearn_record *record)
{
    if (json_array_size(row) != QLEARN_RECORD_FIELDS)
        return (struct qlearn_fault){"the row", "must be an array with a value for each column"};
    for (size_t i = 0; i < QLEARN_RECORD_FIELDS; i++) {
        const struct qlearn_field *field = &qlearn_record_fields[i];
        const json_t *value = json_array_get(row, i);
        void *member = (char *)record + field->offset;
        if (!json_is_number(value))
            return (struct qlearn_fault){field->name, "must be a number"};
        if (field->is_real)
            *(double *)member = json_number_value(value);
        else if (!json_to_integer(value, QLEARN_MAX_INTEGER, member))
            return (struct qlearn_fault){field->name, "must be an integer from 0 to 2^53"};
    }
    return (struct qlearn_fault){0};
}

static void add_row(struct request *request, struct staged *staged, const json_t *row)
{
    size_t position = qlearn_pair_count(staged->table);
    struct qlearn_record record;
    struct qlearn_fault fault = read_record(row, &record);
    if (!fault.reason && position == staged->contents.pairs)
        fault = (struct qlearn_fault){"the row", "is one more than header.pairs"};
    if (!fault.reason)
        fault = qlearn_load_record(staged->table, &record);
    if (fault.reason) {
        request_fail(request, ERROR_PARAMETER, "rows[%zu] of profile '%s': %s %s", position,
                     staged->target->stored.key.name, fault.field, fault.reason);
        return;
    }
    staged->pairs = grow_array(staged->pairs, position, sizeof *staged->pairs);
    staged->pairs[position] = (struct store_pair){position, record};
}

static void add_page(struct request *request, struct profile *target, const json_t *rows)
{
    struct params params = params_of(request);
    struct staged *staged;
    HASH_FIND_PTR(request->caller->staged, &target, staged);
    if (staged && param_given(params, "header"))
        param_refuse(params, "header", "comes a second time for this profile");
    else if (!staged && param_value(params, "header"))
        staged = stage(request, target);
    for (size_t i = 0; staged && !request->error && i < json_array_size(rows); i++)
        add_row(request, staged, json_array_get(rows, i));
}

void method_import_add(struct request *request)
{
    struct params params = params_of(request);
    struct store_key key;
    param_key(params, &key);
    const json_t *rows = param_array(params, "rows", 0, MAX_IMPORT_ROWS);
    struct profile *target = request_profile(request, &key, method_import_add);
    if (target)
        add_page(request, target, rows);
    if (!request->error)
        request_answer_text(request, "{}");
}

static void check_staged(struct request *request, const struct staged *staged, bool replace)
{
    const struct profile *target = staged->target;
    const char *name = target->stored.key.name;
    if (qlearn_pair_count(staged->table) != staged->contents.pairs)
        request_fail(request, ERROR_PARAMETER, "profile '%s' has %zu of its %" PRIu64 " rows", name,
                     qlearn_pair_count(staged->table), staged->contents.pairs);
    else if (target->exists && !replace)
        request_fail(request, ERROR_EXISTS, "profile '%s' exists already", name);
    else if (target->exists && !store_profile_known(&target->stored))
        profile_usable(request, target);
}

/* Adds to each owner's holdings what the import would change, or takes that back with -1. */
static void tally(const struct staged *staged, uint64_t sign)
{
    for (; staged; staged = staged->hh.next) {
        const struct profile *target = staged->target;
        target->owner->stored.profiles += sign * !target->exists;
        target->owner->stored.pairs += sign * (staged->contents.pairs - target->stored.pairs);
    }
}

static void check_import(struct request *request, bool replace)
{
    const struct staged *all = request->caller->staged;
    tally(all, 1);
    for (const struct staged *staged = all; staged && !request->error; staged = staged->hh.next) {
        check_staged(request, staged, replace);
        within_limits(request, staged->target->owner->stored);
    }
    tally(all, (uint64_t)-1);
}

/* The changes are made in one turn, so they are saved in one transaction. */
void method_import_commit(struct request *request)
{
    struct caller *caller = request->caller;
    if (caller->import_failed)
        request_fail(request, ERROR_CONFLICT, "nothing was imported, because an import.add failed");
    check_import(request, param_flag_or(params_of(request), "replace", false));
    if (!request->error) {
        for (struct staged *staged = caller->staged; staged; staged = staged->hh.next) {
            profile_replace(staged->target, &staged->contents, staged->table, staged->pairs);
            staged->table = NULL;
            staged->pairs = NULL;
        }
        unsigned count = HASH_COUNT(caller->staged);
        log_info("uid %" PRId64 " imported %u profiles", caller->user->uid, count);
        request_answer_format(request, "{\"profiles\":%u}", count);
        request->durable = true;
    }
    import_drop(caller, request->service);
    caller->import_failed = false;
}

void method_import_abort(struct request *request)
{
    import_drop(request->caller, request->service);
    request->caller->import_failed = false;
    request_answer_text(request, "{}");
}

/* A client that sends its commit without awaiting the replies must not get half an import. */
void import_add_failed(struct request *request)
{
    import_drop(request->caller, request->service);
    request->caller->import_failed = true;
}
