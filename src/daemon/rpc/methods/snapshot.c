/* Hands out consistent copies in pages, all off the event loop: profile.export and backup. */
#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/rpc/methods/internal.h"
#include "daemon/util.h"

/* Either a profile with its table, or a database file. */
struct snapshot {
    struct store_profile profile;
    struct qlearn *table;
    int file;
    uint64_t size;   /* in pairs or bytes */
    uint64_t cursor; /* where the next page starts */
};

void snapshot_drop(struct caller *caller, struct service *service)
{
    struct snapshot *snapshot = caller->snapshot;
    if (!snapshot)
        return;
    profiles_discard_table(service->profiles, snapshot->table);
    if (snapshot->file >= 0)
        close(snapshot->file);
    free(snapshot);
    caller->snapshot = NULL;
    caller->user->snapshots--;
}

static void drop_if_over(struct request *request)
{
    const struct snapshot *snapshot = request->caller->snapshot;
    if (request->error || snapshot->cursor == snapshot->size)
        snapshot_drop(request->caller, request->service);
}

static void take_snapshot(struct request *request, const struct store_key *key, request_read *read)
{
    struct caller *caller = request->caller;
    snapshot_drop(caller, request->service);
    if (!request_within_limit(request, "exports and backups at once", caller->user->snapshots + 1,
                              MAX_USER_SNAPSHOTS))
        return;
    caller->user->snapshots++;
    caller->snapshot = NEW(struct snapshot);
    *caller->snapshot = (struct snapshot){.profile.key = *key, .file = -1};
    request_offload(request, request->service->copiers, READ_ONLY_IF_SAVED, read, drop_if_over);
}

/* A backup has the empty name. */
static void serve_page(struct request *request, const struct store_key *key, request_read *first,
                       request_read *later)
{
    struct params params = params_of(request);
    const struct snapshot *snapshot = request->caller->snapshot;
    if (request->error)
        return;
    if (!param_has_cursor(params)) {
        take_snapshot(request, key, first);
        return;
    }
    uint64_t cursor = param_integer(params, "cursor", 0, QLEARN_MAX_INTEGER);
    if (!snapshot || cursor != snapshot->cursor || key->owner != snapshot->profile.key.owner ||
        strcmp(key->name, snapshot->profile.key.name) != 0)
        param_refuse(params, "cursor", "must be the latest that this connection was given");
    if (!request->error)
        request_offload(request, request->service->copiers, READ_AS_IS, later, drop_if_over);
}

static json_t *cursor_to_json(const struct snapshot *snapshot)
{
    return snapshot->cursor < snapshot->size ? json_integer((json_int_t)snapshot->cursor) : NULL;
}

/* Export */

/* Half of a row is zeros, and jansson writes and reads an integer several times faster. */
static json_t *real_to_json(double value)
{
    return value == 0 && !signbit(value) ? json_integer(0) : json_real(value);
}

static json_t *field_to_json(const void *whole, const struct qlearn_field *field)
{
    const void *member = (const char *)whole + field->offset;
    return field->is_real ? real_to_json(*(const double *)member)
                          : json_integer(*(const int64_t *)member);
}

static json_t *header_to_json(const struct store_profile *profile)
{
    json_t *columns = json_array();
    for (size_t i = 0; i < QLEARN_RECORD_FIELDS; i++)
        json_array_append_new(columns, json_string(qlearn_record_fields[i].name));
    /* clang-format off */
    json_t *header = json_pack("{si sI so so so so sI sI so}",
                               "format", EXPORT_FORMAT,
                               "encoding", (json_int_t)profile->encoding,
                               "parameters", learner_params_to_json(&profile->params),
                               "memory", store_memory_to_json(profile),
                               "created", json_finite(profile->created),
                               "used", json_finite(profile->used),
                               "runs", (json_int_t)profile->runs,
                               "pairs", (json_int_t)profile->pairs,
                               "columns", columns);
    /* clang-format on */
    for (size_t i = 0; i < QLEARN_HEADER_FIELDS; i++)
        json_object_set_new(header, qlearn_header_fields[i].name,
                            field_to_json(&profile->header, &qlearn_header_fields[i]));
    return header;
}

static bool export_page(struct request *request, struct store *store)
{
    (void)store;
    struct snapshot *snapshot = request->caller->snapshot;
    json_t *rows = json_array();
    while (snapshot->cursor < snapshot->size && json_array_size(rows) < PAGE_ROWS) {
        struct qlearn_record record = qlearn_record_at(snapshot->table, snapshot->cursor++);
        json_t *row = json_array();
        for (size_t i = 0; i < QLEARN_RECORD_FIELDS; i++)
            json_array_append_new(row, field_to_json(&record, &qlearn_record_fields[i]));
        json_array_append_new(rows, row);
    }
    request_answer(request, json_pack("{so so so*}", "header", header_to_json(&snapshot->profile),
                                      "rows", rows, "cursor", cursor_to_json(snapshot)));
    return true;
}

static bool begin_export(struct request *request, struct store *store)
{
    struct snapshot *snapshot = request->caller->snapshot;
    struct store_key key = snapshot->profile.key;
    struct qlearn_fault fault = {0};
    store_begin_read(store);
    bool found = store_find_profile(store, &key, &snapshot->profile);
    snapshot->table = found ? store_load_table(store, &snapshot->profile, &fault) : NULL;
    if (!store_end(store))
        return false;
    if (!profile_found(request, &key, found) || !profile_sound(request, &key, fault))
        return true;
    snapshot->size = snapshot->profile.pairs;
    return export_page(request, store);
}

void method_profile_export(struct request *request)
{
    struct store_key key = {0};
    param_key(params_of(request), &key);
    serve_page(request, &key, begin_export, export_page);
}

/* Backup */

static json_t *hexadecimal(struct request *request, const unsigned char *bytes, size_t count)
{
    static const char digits[] = "0123456789abcdef";
    char *text = request_allocate(request, 2 * count);
    for (size_t i = 0; i < count; i++) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 0xf];
    }
    return json_stringn_nocheck(text, 2 * count);
}

static bool backup_page(struct request *request, struct store *store)
{
    (void)store;
    struct snapshot *snapshot = request->caller->snapshot;
    unsigned char *bytes = request_allocate(request, PAGE_BACKUP_BYTES);
    struct stat file;
    ssize_t count = pread(snapshot->file, bytes, PAGE_BACKUP_BYTES, (off_t)snapshot->cursor);
    if (count <= 0 || fstat(snapshot->file, &file) != 0) {
        request_fail(request, ERROR_STORE, "cannot read the snapshot: %s", strerror(errno));
        return true;
    }
    snapshot->size = (uint64_t)file.st_size;
    snapshot->cursor += (uint64_t)count;
    request_answer(request, json_pack("{sI so so*}", "size", (json_int_t)snapshot->size, "data",
                                      hexadecimal(request, bytes, (size_t)count), "cursor",
                                      cursor_to_json(snapshot)));
    return true;
}

static bool begin_backup(struct request *request, struct store *store)
{
    struct snapshot *snapshot = request->caller->snapshot;
    snapshot->file = store_backup(store, snapshot->profile.key.owner);
    return snapshot->file >= 0 && backup_page(request, store);
}

void method_backup(struct request *request)
{
    struct store_key key = {.owner = param_listed_owner(params_of(request))};
    serve_page(request, &key, begin_backup, backup_page);
}
