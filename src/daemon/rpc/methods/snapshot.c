/* Hands out consistent copies in pages, all off the event loop: profile.export and backup. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/rpc/methods/access.h"
#include "daemon/rpc/methods/forms.h"
#include "daemon/rpc/methods/handlers.h"
#include "daemon/rpc/values.h"

/* A profile's records, or a database. Either waits in a file without a name. */
struct snapshot {
    struct store_key key;
    json_t *header; /* of an export */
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

static void drop_if_over(struct request *request)
{
    const struct snapshot *snapshot = request->caller->snapshot;
    if (request->error || snapshot->cursor == snapshot->size)
        snapshot_drop(request->caller);
}

/* So a user's snapshots take no more of the disk than a few copies of their own data. */
static bool room_for_snapshot(struct request *request, uint64_t pairs)
{
    struct caller *caller = request->caller;
    caller->snapshot->large = pairs > SMALL_SNAPSHOT_PAIRS;
    if (caller->snapshot->large)
        return request_within_limit(request, "large exports and backups at once",
                                    ++caller->user->large_snapshots, MAX_USER_LARGE_SNAPSHOTS);
    if (!memory_available(pairs * sizeof(struct qlearn_record), MEMORY_ORDINARY))
        request_out_of_memory(request);
    return !request->error;
}

/* The size of a backup, with each profile's job history counted as pairs too. */
static uint64_t backup_pairs(const struct service *service, int64_t owner)
{
    uint64_t pairs = 0;
    for (const struct user *user = service->users; user; user = user->hh.next)
        if (owner == STORE_ANYONE || owner == user->uid)
            pairs += user->stored.pairs + user->stored.profiles * HISTORY_AS_PAIRS;
    return pairs;
}

static void take_snapshot(struct request *request, const struct store_key *key, request_read *read)
{
    struct caller *caller = request->caller;
    snapshot_drop(caller);
    if (!request_within_limit(request, "exports and backups at once", caller->user->snapshots + 1,
                              MAX_USER_SNAPSHOTS))
        return;
    caller->user->snapshots++;
    caller->snapshot = NEW(struct snapshot);
    caller->snapshot->key = *key;
    struct service *service = request->service;
    uint64_t most_pairs = backup_pairs(service, key->owner);
    bool is_backup = !*key->name;
    if (is_backup && !room_for_snapshot(request, most_pairs))
        snapshot_drop(caller);
    else
        request_offload(request,
                        most_pairs > SMALL_SNAPSHOT_PAIRS ? service->copiers : service->readers,
                        READ_ONLY_IF_SAVED, read, drop_if_over);
}

static bool fail_on_file(struct request *request)
{
    request_fail(request, ERROR_STORE, "cannot keep a snapshot: %s", strerror(errno));
    return true;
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
    if (!snapshot || cursor != snapshot->cursor || key->owner != snapshot->key.owner ||
        strcmp(key->name, snapshot->key.name) != 0)
        param_refuse(params, "cursor", "must be the latest that this connection was given");
    if (!request->error)
        request_offload(request, request->service->readers, READ_AS_IS, later, drop_if_over);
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

static bool export_page(struct request *request, struct store *store)
{
    (void)store;
    struct snapshot *snapshot = request->caller->snapshot;
    struct qlearn_record records[PAGE_ROWS];
    size_t count = MIN(PAGE_ROWS, snapshot->size - snapshot->cursor);
    if (fread(records, sizeof *records, count, snapshot->file) != count)
        return fail_on_file(request);
    snapshot->cursor += count;
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(rows, record_to_json(&records[i]));
    request_answer(request, json_pack("{sO so so*}", "header", snapshot->header, "rows", rows,
                                      "cursor", cursor_to_json(snapshot)));
    return true;
}

/* Takes over the descriptor. */
static FILE *stream_of(int fd)
{
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w+");
    if (!file && fd >= 0)
        close(fd);
    return file;
}

/* A small export needs no room on the disk, which may be full. */
static FILE *open_export_file(const struct snapshot *snapshot, const char *beside)
{
    if (!snapshot->large)
        return fmemopen(NULL, snapshot->size * sizeof(struct qlearn_record) + 1, "w+");
    char path[PATH_MAX + sizeof "-export-XXXXXX"];
    snprintf(path, sizeof path, "%s-export-XXXXXX", beside);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return stream_of(fd);
}

/* As they are stored, so that a profile of an unknown encoding is exported too. */
static void copy_records(struct request *request, struct store *store)
{
    struct snapshot *snapshot = request->caller->snapshot;
    FILE *file = snapshot->file = open_export_file(snapshot, request->service->own_file);
    struct store_pair pairs[PAGE_ROWS];
    size_t copied = 0;
    for (size_t count = 1; file && count > 0 && !ferror(file); copied += count) {
        count = store_read_pairs(store, &snapshot->key, copied, pairs, PAGE_ROWS);
        if (count > 0 && pairs[count - 1].position != copied + count - 1)
            break;
        for (size_t i = 0; i < count; i++)
            fwrite(&pairs[i].record, sizeof pairs[i].record, 1, file);
    }
    if (!file || ferror(file) || fseek(file, 0, SEEK_SET) != 0)
        fail_on_file(request);
    else if (copied != snapshot->size)
        profile_sound(request, &snapshot->key, (struct qlearn_fault){"pairs", "are missing"});
}

static bool begin_export(struct request *request, struct store *store)
{
    struct snapshot *snapshot = request->caller->snapshot;
    struct store_profile profile;
    store_begin_read(store);
    if (profile_found(request, &snapshot->key,
                      store_find_profile(store, &snapshot->key, &profile)) &&
        room_for_snapshot(request, profile.pairs)) {
        snapshot->size = profile.pairs;
        snapshot->header = header_to_json(&profile, store_read_memory(store, &snapshot->key));
        copy_records(request, store);
    }
    return store_end(store) && (request->error || export_page(request, store));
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
    size_t count = fread(bytes, 1, PAGE_BACKUP_BYTES, snapshot->file);
    if (count == 0)
        return fail_on_file(request);
    snapshot->cursor += count;
    request_answer(request, json_pack("{sI so so*}", "size", (json_int_t)snapshot->size, "data",
                                      hexadecimal(request, bytes, count), "cursor",
                                      cursor_to_json(snapshot)));
    return true;
}

static bool begin_backup(struct request *request, struct store *store)
{
    struct snapshot *snapshot = request->caller->snapshot;
    int fd = store_backup(store, snapshot->key.owner);
    if (fd < 0)
        return false;
    struct stat file;
    if (!(snapshot->file = stream_of(fd)) || fstat(fd, &file) != 0)
        return fail_on_file(request);
    snapshot->size = (uint64_t)file.st_size;
    rewind(snapshot->file);
    return backup_page(request, store);
}

void method_backup(struct request *request)
{
    struct store_key key = {.owner = param_listed_owner(params_of(request))};
    serve_page(request, &key, begin_backup, backup_page);
}
