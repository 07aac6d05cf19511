/* Stages exported profiles on a connection, and installs all of them or none. */
#include <inttypes.h>
#include <sys/param.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/rpc/methods/access.h"
#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/state/changes.h"
#include "daemon/util.h"

struct staged {
    struct profile *target; /* held, so that the commit need not wait for the disk */
    struct store_profile contents;
    struct qlearn *table; /* NULL once the profile has it */
    uint64_t stage;       /* under which the saver has the pairs */
    uint64_t rows_expected;
    uint64_t rows_seen;
    bool outdated; /* of an earlier encoding, whose rows mean nothing any more */
    UT_hash_handle hh;
};

void import_drop(struct caller *caller)
{
    struct staged *staged = caller->staged, *next;
    HASH_CLEAR(hh, caller->staged);
    for (; staged; staged = next) {
        next = staged->hh.next;
        caller->user->unstored.profiles--;
        caller->user->unstored.pairs -= staged->contents.pairs;
        profile_release(staged->target);
        if (staged->table && staged->rows_seen > 0)
            saver_discard_stage(staged->stage);
        profiles_discard_table(staged->table);
        free(staged);
    }
}

static void check_columns(struct params header)
{
    const json_t *columns = param_array(header, "columns", 1, QLEARN_RECORD_FIELDS);
    for (size_t i = 0; i < QLEARN_RECORD_FIELDS; i++) {
        const char *name = json_string_value(json_array_get(columns, i));
        if (!name || strcmp(name, qlearn_record_fields[i].name) != 0)
            param_refuse(header, "columns", "must have %s as item %zu",
                         qlearn_record_fields[i].name, i);
    }
}

static const json_t *read_memory(struct params header)
{
    json_t *memory = (json_t *)param_given(header, "memory"), *value;
    const char *name;
    if (memory && !json_is_object(memory))
        param_refuse(header, "memory", "must be an object");
    json_object_foreach (memory, name, value)
        if (!json_is_number(value))
            request_fail(header.request, ERROR_PARAMETER, "header.memory.%.255s must be a number",
                         name);
    return memory;
}

static void read_header(struct params params, struct staged *staged)
{
    struct store_profile *contents = &staged->contents;
    /* This comes first, because a newer format may have other members. */
    if (json_number_value(json_object_get(param_value(params, "header"), "format")) > EXPORT_FORMAT)
        param_refuse(params, "header.format", "is newer than the %d that this qremapd reads",
                     EXPORT_FORMAT);
    struct params header =
        param_object(params, "header",
                     NAMES("format", "encoding", "parameters", "memory", "created", "used", "runs",
                           "pairs", "columns", "updates", "sigma", "epoch", "saved_epoch"));
    param_integer(header, "format", 1, EXPORT_FORMAT);
    contents->encoding = (uint32_t)param_integer(header, "encoding", 0, UINT32_MAX);
    if (contents->encoding == STORE_CUSTOM)
        contents->params =
            read_learner_params(param_object(header, "parameters", NAMES(LEARNER_PARAMETERS)));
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
    staged->rows_expected = contents->pairs;
    staged->outdated = store_upgrade_profile(contents, read_memory(header));
}

static struct staged *stage(struct request *request, struct profile *target)
{
    static uint64_t stages;
    struct staged fresh = {.target = target, .stage = ++stages};
    read_header(request->params, &fresh);
    struct caller *caller = request->caller;
    struct holdings total = {caller->user->unstored.profiles + 1,
                             caller->user->unstored.pairs + fresh.contents.pairs};
    check_holdings(request, total);
    request_check_memory(request, memory_allows_table(total.pairs));
    struct qlearn_fault fault;
    if (!(fresh.table = store_profile_table(&fresh.contents, &fault)))
        request_fail(request, ERROR_PARAMETER, "header.%s %s", fault.field, fault.reason);
    struct staged *staged = NEW(struct staged);
    *staged = fresh;
    HASH_ADD_PTR(caller->staged, target, staged);
    profile_hold(target);
    caller->user->unstored = total;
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

static void add_rows(struct request *request, struct staged *staged, const json_t *rows)
{
    size_t count = json_array_size(rows);
    struct store_pair *pairs = request_allocate(request, count * sizeof *pairs);
    for (size_t i = 0; i < count; i++, staged->rows_seen++) {
        pairs[i].position = staged->rows_seen;
        struct qlearn_fault fault = read_record(json_array_get(rows, i), &pairs[i].record);
        if (!fault.reason && staged->rows_seen == staged->rows_expected)
            fault = (struct qlearn_fault){"the row", "is one more than header.pairs"};
        if (!fault.reason && !staged->outdated)
            fault = qlearn_load_record(staged->table, &pairs[i].record);
        if (fault.reason)
            request_fail(request, ERROR_PARAMETER, "rows[%zu] of profile '%s': %s %s",
                         pairs[i].position, staged->target->stored.key.name, fault.field,
                         fault.reason);
    }
    if (count > 0 && !staged->outdated)
        saver_stage(staged->stage, pairs, count);
}

static void method_add(struct request *request)
{
    struct store_key key = param_key(request->params);
    const json_t *rows = param_array(request->params, "rows", 0, MAX_IMPORT_ROWS);
    struct profile *target = request_profile(request, &key);
    if (saver_staging_is_full() && service.saving.error)
        request_fail(request, ERROR_STORE, "the database failed: %s", service.saving.error);
    if (saver_staging_is_full())
        request_await_saving(request);
    size_t bytes = PROFILE_BYTES + json_array_size(rows) * PAIR_BYTES;
    request_check_memory(request, memory_available(bytes, MEMORY_BULK));
    struct staged *staged;
    HASH_FIND_PTR(request->caller->staged, &target, staged);
    if (staged && param_given(request->params, "header"))
        param_refuse(request->params, "header", "comes a second time for this profile");
    add_rows(request, staged ? staged : stage(request, target), rows);
}

/* A client that sends its commit without awaiting the replies must not get half an import. */
static void drop_if_failed(struct request *request)
{
    if (request->error) {
        import_drop(request->caller);
        request->caller->import_failed = true;
    }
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

/* The most that any of its owners would hold after the import. */
static struct holdings holdings_after(const struct staged *all)
{
    struct holdings most = {0};
    tally(all, 1);
    for (const struct staged *staged = all; staged; staged = staged->hh.next) {
        struct holdings held = staged->target->owner->stored;
        most = (struct holdings){MAX(most.profiles, held.profiles), MAX(most.pairs, held.pairs)};
    }
    tally(all, (uint64_t)-1);
    return most;
}

/* The changes are made in one turn, so they are saved in one transaction. */
static void method_commit(struct request *request)
{
    struct caller *caller = request->caller;
    if (caller->import_failed)
        request_fail(request, ERROR_CONFLICT, "nothing was imported, because an import.add failed");
    bool replace = param_flag_or(request->params, "replace", false);
    for (const struct staged *staged = caller->staged; staged; staged = staged->hh.next) {
        if (staged->rows_seen != staged->rows_expected)
            request_fail(request, ERROR_PARAMETER,
                         "profile '%s' has %" PRIu64 " of its %" PRIu64 " rows",
                         staged->target->stored.key.name, staged->rows_seen, staged->rows_expected);
        if (!replace)
            check_absent(request, staged->target);
    }
    check_holdings(request, holdings_after(caller->staged));

    for (struct staged *staged = caller->staged; staged; staged = staged->hh.next) {
        profile_import(staged->target, &staged->contents, staged->table, staged->stage, !replace);
        staged->table = NULL;
    }
    unsigned count = HASH_COUNT(caller->staged);
    log_info("uid %" PRId64 " imported %u profiles", caller->user->uid, count);
    request_answer(request, json_pack("{sI}", "profiles", (json_int_t)count));
    request->durable = true;
    request->may_conflict = count > 0 && !replace;
}

static void method_abort(struct request *request)
{
    import_drop(request->caller);
    request->caller->import_failed = false;
}

/* A commit with an unknown parameter has not begun, and changes nothing. */
static void drop_if_begun(struct request *request)
{
    if (request->params.list)
        method_abort(request);
}

const struct method import_methods[] = {
    {"import.add", method_add, .parameters = {"profile", "owner", "header", "rows"},
     drop_if_failed},
    {"import.commit", method_commit, .parameters = {"replace"}, drop_if_begun},
    {"import.abort", .run = method_abort},
    {0},
};
