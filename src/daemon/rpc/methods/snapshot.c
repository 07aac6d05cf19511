/* Hands out consistent copies in pages, all off the event loop. */
#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>
#include <unistd.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/rpc/methods/access.h"
#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/methods.h"
#include "daemon/values.h"

/* A profile's records, or a database. Either waits in a file without a name. */
struct snapshot {
    struct store_key key; /* a backup has the empty name */
    json_t *header;       /* of an export */
    FILE *file;
    bool large;
    uint64_t size;   /* in pairs or bytes */
    uint64_t cursor; /* where the next page starts */
};

void snapshot_drop(struct caller *caller)
{
    struct snapshot *snapshot = caller->snapshot;
    if (!snapshot)
        return;
    caller->user->snapshots--;
    caller->user->large_snapshots -= snapshot->large;
    if (snapshot->file)
        fclose(snapshot->file);
    json_decref(snapshot->header);
    free(snapshot);
    caller->snapshot = NULL;
}

/* A request has the snapshot as its context once its parameters have passed. */
static void drop_if_over(struct request *request)
{
    const struct snapshot *snapshot = request->context;
    if (snapshot && (request->error || snapshot->cursor == snapshot->size))
        snapshot_drop(request->caller);
}

/* So a user's snapshots take no more of the disk than a few copies of their own data. */
static void check_room(struct request *request, uint64_t pairs)
{
    struct snapshot *snapshot = request->context;
    snapshot->large = pairs > SMALL_SNAPSHOT_PAIRS;
    if (snapshot->large)
        request_check_limit(request, "large exports and backups at once",
                            ++request->caller->user->large_snapshots, MAX_USER_LARGE_SNAPSHOTS);
    else
        request_check_memory(
            request, memory_available(pairs * sizeof(struct qlearn_record), MEMORY_ORDINARY));
}

static void take_snapshot(struct request *request, const struct store_key *key,
                          request_phase *first)
{
    struct caller *caller = request->caller;
    snapshot_drop(caller);
    request_check_limit(request, "exports and backups at once", caller->user->snapshots + 1,
                        MAX_USER_SNAPSHOTS);
    caller->user->snapshots++;
    request->context = caller->snapshot = NEW(struct snapshot);
    caller->snapshot->key = *key;
    struct holdings held = service_sum(key->owner).stored;
    uint64_t backup_pairs = held.pairs + held.profiles * HISTORY_AS_PAIRS;
    if (!*key->name)
        check_room(request, backup_pairs);
    request_offload(request, backup_pairs > SMALL_SNAPSHOT_PAIRS ? POOL_COPIERS : POOL_READERS,
                    READ_ONLY_IF_SAVED, first, NULL);
}

static void serve_page(struct request *request, struct store_key key, request_phase *first,
                       request_phase *later)
{
    if (!param_has_cursor(request->params)) {
        take_snapshot(request, &key, first);
        return;
    }
    struct snapshot *snapshot = request->caller->snapshot;
    uint64_t cursor = param_integer(request->params, "cursor", 0, QLEARN_MAX_INTEGER);
    if (!snapshot || cursor != snapshot->cursor || key.owner != snapshot->key.owner ||
        strcmp(key.name, snapshot->key.name) != 0)
        param_refuse(request->params, "cursor",
                     "must be the latest that this connection was given");
    request->context = snapshot;
    request_offload(request, POOL_READERS, READ_AS_IS, later, NULL);
}

static void check_file(struct request *request, bool succeeded)
{
    if (!succeeded)
        request_fail(request, ERROR_STORE, "cannot keep a snapshot: %m");
}

/* Takes over the descriptor. */
static FILE *stream_of(int fd)
{
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w+");
    if (!file && fd >= 0)
        close(fd);
    return file;
}

/* Returns the next items: `*count` of them, after it is cut to those that are left. */
static void *read_page(struct request *request, size_t item_size, size_t *count)
{
    struct snapshot *snapshot = request->context;
    *count = MIN(*count, snapshot->size - snapshot->cursor);
    void *items = request_allocate(request, *count * item_size);
    check_file(request, fread(items, item_size, *count, snapshot->file) == *count);
    snapshot->cursor += *count;
    return items;
}

static json_t *cursor_to_json(const struct snapshot *snapshot)
{
    return snapshot->cursor < snapshot->size ? json_integer((json_int_t)snapshot->cursor) : NULL;
}

/* Export */

/* Half of a row is zeros, and jansson writes and reads an integer several times faster. */
static json_t *real_to_json(double value)
{
    return value == 0 && !signbit(value) ? json_integer(0) : json_finite(value);
}

static json_t *field_to_json(const void *whole, const struct qlearn_field *field)
{
    const void *member = (const char *)whole + field->offset;
    return field->is_real ? real_to_json(*(const double *)member)
                          : json_integer(*(const int64_t *)member);
}

static json_t *header_to_json(const struct store_profile *profile, json_t *memory)
{
    json_t *columns = json_array();
    for (size_t i = 0; i < QLEARN_RECORD_FIELDS; i++)
        json_array_append_new(columns, json_string(qlearn_record_fields[i].name));
    /* clang-format off */
    json_t *header = json_pack("{si sI so so so so sI sI so}",
                               "format", EXPORT_FORMAT,
                               "encoding", (json_int_t)profile->encoding,
                               "parameters", learner_params_to_json(&profile->params),
                               "memory", memory,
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

static json_t *record_to_json(const struct qlearn_record *record)
{
    json_t *row = json_array();
    for (size_t i = 0; i < QLEARN_RECORD_FIELDS; i++)
        json_array_append_new(row, field_to_json(record, &qlearn_record_fields[i]));
    return row;
}

static void export_page(struct request *request)
{
    const struct snapshot *snapshot = request->context;
    size_t count = PAGE_ROWS;
    const struct qlearn_record *records = read_page(request, sizeof *records, &count);
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(rows, record_to_json(&records[i]));
    request_answer(request, json_pack("{sO so so*}", "header", snapshot->header, "rows", rows,
                                      "cursor", cursor_to_json(snapshot)));
}

/* A small export needs no room on the disk, which may be full. */
static FILE *open_export_file(const struct snapshot *snapshot)
{
    if (!snapshot->large)
        return fmemopen(NULL, snapshot->size * sizeof(struct qlearn_record) + 1, "w+");
    char path[PATH_MAX + sizeof "-export-XXXXXX"];
    snprintf(path, sizeof path, "%s-export-XXXXXX", service.store.file);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return stream_of(fd);
}

/* As they are stored, so that a profile of an unknown encoding is exported too. */
static void copy_records(struct request *request, struct snapshot *snapshot)
{
    struct store_pair pairs[PAGE_ROWS];
    size_t copied = 0;
    for (size_t count = 1; count > 0; copied += count) {
        count = store_read_pairs(&pool_reader, &snapshot->key, copied, pairs, PAGE_ROWS);
        if (count > 0 && pairs[count - 1].position != copied + count - 1)
            break;
        for (size_t i = 0; i < count; i++)
            check_file(request,
                       fwrite(&pairs[i].record, sizeof pairs[i].record, 1, snapshot->file));
    }
    if (copied != snapshot->size)
        check_sound(request, &snapshot->key, (struct qlearn_fault){"pairs", "are missing"});
}

static void begin_export(struct request *request)
{
    struct snapshot *snapshot = request->context;
    const struct store_key *key = &snapshot->key;
    struct store_profile profile;
    check_found(request, key, store_find_profile(&pool_reader, key, &profile));
    check_room(request, profile.pairs);
    snapshot->size = profile.pairs;
    snapshot->header = header_to_json(&profile, store_read_memory(&pool_reader, key));
    snapshot->file = open_export_file(snapshot);
    check_file(request, snapshot->file != NULL);
    copy_records(request, snapshot);
    check_file(request, fseek(snapshot->file, 0, SEEK_SET) == 0);
    export_page(request);
}

static void method_export(struct request *request)
{
    serve_page(request, param_key(request->params), begin_export, export_page);
}

/* Backup */

static void backup_page(struct request *request)
{
    static const char digits[] = "0123456789abcdef";
    const struct snapshot *snapshot = request->context;
    size_t count = PAGE_BACKUP_BYTES;
    const unsigned char *bytes = read_page(request, 1, &count);
    char *text = request_allocate(request, 2 * count);
    for (size_t i = 0; i < count; i++) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 0xf];
    }
    request_answer(request, json_pack("{sI so so*}", "size", (json_int_t)snapshot->size, "data",
                                      json_stringn_nocheck(text, 2 * count), "cursor",
                                      cursor_to_json(snapshot)));
}

static void begin_backup(struct request *request)
{
    struct snapshot *snapshot = request->context;
    snapshot->file = stream_of(store_backup(&pool_reader, snapshot->key.owner));
    check_file(request, snapshot->file && fseek(snapshot->file, 0, SEEK_END) == 0);
    snapshot->size = (uint64_t)ftello(snapshot->file);
    rewind(snapshot->file);
    backup_page(request);
}

static void method_backup(struct request *request)
{
    struct store_key key = {.owner = param_listed_owner(request->params)};
    serve_page(request, key, begin_backup, backup_page);
}

const struct method snapshot_methods[] = {
    {"profile.export", method_export, .parameters = {"profile", "owner", "cursor"}, drop_if_over},
    {"backup", method_backup, .parameters = {"cursor"}, drop_if_over},
    {0},
};
