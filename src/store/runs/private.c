/* Builds a private view of the database, and shares each of its commits first. */
#include "store/runs/private.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "store/internal.h"
#include "store/runs/cell.h"
#include "store/runs/merge.h"
#include "store/runs/overlay.h"
#include "store/runs/replay.h"
#include "store/runs/version.h"

enum { UPKEEP_BYTES = 128 << 10 }; /* of log, between two looks at whether a merge is due */

struct writer {
    struct name name;
    struct store_use use;
    store_log_fn *log_line;
    struct path database;
    struct path note; /* of its socket */
    struct version version;
    bool blind;   /* it could not read the database */
    bool rescued; /* `database` is a copy */
    bool logged;
    struct log log;
    size_t since_upkeep;
    char conflict[STORE_ERROR_SIZE];

    /* Those of the open transaction. Their traces and series are the caller's. */
    struct batch_change *changes;
    size_t change_count;
};

bool store_is_private(const struct store *store)
{
    return store->writer;
}

void store_log_change(struct store *store, const struct store_key *key, enum store_change kind,
                      const struct qlearn_trace *trace)
{
    struct writer *writer = store->writer;
    if (!writer)
        return;
    struct batch_change change = {.kind = kind, .profile.key = *key};
    if (kind == STORE_LEARNED) {
        store_find_profile(store, key, &change.before);
        change.trace = *trace;
    }
    if (!array_append(&writer->changes, &writer->change_count, &change, sizeof change))
        store_fail(store, SQLITE_NOMEM, "out of memory");
}

void store_log_job(struct store *store, const struct store_job *job)
{
    if (!store->writer || store->failure)
        return;
    struct batch_change *change = &store->writer->changes[store->writer->change_count - 1];
    if (!array_append(&change->jobs, &change->job_count, job, sizeof *job))
        store_fail(store, SQLITE_NOMEM, "out of memory");
}

/* Fills in what the transaction has made of the profile. */
static void complete_change(struct store *store, struct batch *batch, struct batch_change *change)
{
    struct store_profile *profile = &change->profile;
    const struct store_key key = profile->key;
    store_find_profile(store, &key, profile);
    if (change->kind == STORE_REPLACED || change->kind == STORE_DELETED)
        replay_set_generation(store, &key,
                              path_format("%s.%" PRIu64, batch->writer.text, batch->number).text);
    replay_generation(store, &key, change->generation);
    if (store->writer->blind && !*change->generation)
        snprintf(change->generation, GENERATION_SIZE, ANY_GENERATION);
    batch->table_pairs += profile->pairs;
    if (change->kind != STORE_LEARNED && !batch_read_pairs(change, store))
        store_fail(store, SQLITE_NOMEM, "out of memory");
}

static void drop_changes(struct writer *writer, bool only_added)
{
    for (size_t i = writer->change_count; i-- > 0;) {
        struct batch_change *change = &writer->changes[i];
        if (only_added && change->kind != STORE_ADDED)
            continue;
        free(change->jobs);
        free(change->pairs);
        memmove(change, &writer->changes[--writer->change_count], sizeof *change);
    }
}

/* Learning counts in any order, so it can wait in a log. Any other change is merged at once. */
static enum store_status share(struct writer *writer, struct batch batch, char *error)
{
    const char *database = writer->database.text;
    bool only_learned = true;
    for (size_t i = 0; i < writer->change_count; i++)
        only_learned &= writer->changes[i].kind == STORE_LEARNED;
    batch.change_count = writer->change_count;
    size_t size;
    char *bytes = batch_encode(&batch, writer->changes, &size);
    enum store_status status = STORE_OK;
    if (!bytes) {
        status = store_explain(error, STORE_FAILED, "out of memory");
    } else if (!only_learned) {
        status = merge_batch(database, &batch, writer->log_line, error);
    } else if (log_append(&writer->log, database, writer->name.text, bytes, size)) {
        writer->logged = true;
        writer->since_upkeep += size;
    } else {
        status = store_explain(error, STORE_FAILED, strerror(errno));
    }
    free(bytes);
    return status;
}

/* If the commit then fails, its retry is the same batch with the same number, and counts once. */
static void share_commit(struct store *store)
{
    struct writer *writer = store->writer;
    struct batch batch = {writer->name, .number = replay_progress(store, writer->name.text) + 1};
    replay_set_progress(store, writer->name.text, batch.number);
    for (size_t i = 0; i < writer->change_count; i++)
        complete_change(store, &batch, &writer->changes[i]);
    char error[STORE_ERROR_SIZE];
    enum store_status status = store->failure ? STORE_OK : share(writer, batch, error);
    if (status == STORE_CONFLICT) {
        store_explain(writer->conflict, status, error);
        drop_changes(writer, true);
        status = share(writer, batch, error);
    }
    if (status != STORE_OK)
        store_fail(store, SQLITE_IOERR, "%s", error);
}

static void before_commit(struct store *store)
{
    struct writer *writer = store->writer;
    *writer->conflict = '\0';
    if (writer->change_count > 0)
        share_commit(store);
    drop_changes(writer, false);
    if (writer->since_upkeep >= UPKEEP_BYTES) {
        writer->since_upkeep = 0;
        utimensat(AT_FDCWD, writer->note.text, NULL, 0);
        merge_if_due(writer->database.text, MERGE_MIDWAY, writer->log_line);
    }
}

const char *store_conflict(const struct store *store)
{
    return store->writer && *store->writer->conflict ? store->writer->conflict : NULL;
}

bool store_rescue(struct store *store)
{
    struct writer *writer = store->writer;
    if (!writer || !writer->use.socket || writer->rescued)
        return false;
    struct path copy = path_format("%s/qremap.db", writer->use.folder);
    store->failure = 0;
    sql_run(store, "VACUUM INTO ?", "s", copy.text);
    writer->rescued = !store->failure && chmod(copy.text, S_IRUSR | S_IWUSR) == 0;
    if (!writer->rescued) {
        unlink(copy.text);
        return false;
    }
    writer->log_line(LOG_ERR,
                     "what this job learns is kept in %s; 'qremapctl export --database' reads it",
                     copy.text);
    log_close(&writer->log);
    writer->database = copy;
    return true;
}

static void close_view(struct writer *writer)
{
    overlay_destroy();
    version_close(&writer->version);
}

/* What a command has changed goes into the file at once, for whoever copies it next. */
static void after_close(struct writer *writer)
{
    close_view(writer);
    log_close(&writer->log);
    unlink(writer->note.text);
    bool urgent = writer->logged && (!writer->use.socket || writer->rescued);
    merge_if_due(writer->database.text, urgent ? MERGE_NOW : MERGE_AT_END, writer->log_line);
    free(writer->changes);
    free(writer);
}

static enum store_status open_view(struct writer *writer, struct store **result, char *error)
{
    struct version *version = &writer->version;
    struct path scratch = path_format("%s/" STORE_SCRATCH, writer->use.folder);
    unlink(path_format("%s-wal", scratch.text).text);
    const char *vfs = overlay_create(scratch.text, version->fd);
    struct store *store = NULL;
    if (!vfs ||
        (version->fd >= 0 &&
         !file_copy_wal(version->path.text, scratch.text, runs_access(scratch.text))) ||
        !(store = store_connect(scratch.text, vfs))) {
        snprintf(error, STORE_ERROR_SIZE, "%s, in %s", strerror(errno), writer->use.folder);
        return STORE_FAILED;
    }
    store->shown_path = writer->database.text;
    sql_script(store, "PRAGMA synchronous = OFF");
    store_prepare(store, false);
    sql_script(store, "PRAGMA journal_mode = WAL");
    store->checked = true; /* a merge checks the rest, before it writes the next version */
    if (version->logs.file_count > 0 && !store->failure) {
        store_begin_write(store);
        version_replay(version, writer->database.text, store);
        store_end(store);
    }
    logs_free(&version->logs);
    enum store_status status = store_status(store);
    store_explain(error, status, store->error);
    if (status == STORE_OK)
        *result = store;
    else
        store_close(store);
    return status;
}

/* Lets other commands on this host find the job, and shows whether there is room to write. */
static bool write_note(const struct writer *writer)
{
    const char *database = writer->database.text, *socket = writer->use.socket;
    int fd = version_create(database) && runs_prepare(database)
                 ? file_create(writer->note.text, runs_access(database))
                 : -1;
    if (file_close(fd, fd >= 0 && file_write(fd, socket, strlen(socket), 0)))
        return true;
    writer->log_line(LOG_ERR, "cannot write in %s: %m", runs_folder(database));
    return false;
}

static enum store_status open_private(struct writer *writer, struct store **result, char *error)
{
    const char *database = writer->database.text;
    bool stranded = writer->use.socket && !write_note(writer);
    enum store_status status = version_create(database)
                                   ? version_open(&writer->version, database, false, error)
                                   : store_explain(error, STORE_FAILED, strerror(errno));
    if (status == STORE_OK)
        status = open_view(writer, result, error);
    if (status != STORE_OK && writer->use.socket) {
        writer->log_line(LOG_ERR, "cannot use the database %s: %s; the job starts untrained",
                         database, error);
        close_view(writer);
        writer->blind = true;
        status = open_view(writer, result, error);
    }
    if (status != STORE_OK) {
        close_view(writer);
        unlink(writer->note.text);
        free(writer);
        return status;
    }
    (*result)->writer = writer;
    (*result)->before_commit = before_commit;
    (*result)->after_close = after_close;
    if (stranded)
        store_rescue(*result);
    return STORE_OK;
}

static enum store_status open_alone(const char *database, store_log_fn *log_line,
                                    struct store **result, char *error)
{
    merge_if_due(database, MERGE_NOW, log_line);
    if (version_is_displaced(database))
        return store_explain(error, STORE_FAILED,
                             "it is missing, and cannot be restored from its .runs folder");
    enum store_status status = store_open(database, result, error);
    if (status == STORE_OK)
        merge_remove_spare(database);
    return status;
}

enum store_status store_open_shared(const char *database, const struct store_use *use,
                                    store_log_fn *log_line, struct store **result,
                                    char error[STORE_ERROR_SIZE])
{
    *result = NULL;
    struct path path = path_resolve(database);
    if (!use)
        return open_alone(path.text, log_line, result, error);
    struct writer *writer = malloc(sizeof *writer);
    if (!writer)
        return store_explain(error, STORE_FAILED, "out of memory");
    *writer = (struct writer){name_create(), *use, log_line, path, .version.fd = -1, .log.fd = -1};
    writer->note = path_format("%s", runs_file(path.text, writer->name.text, SOCKET_SUFFIX));
    return open_private(writer, result, error);
}

int64_t store_next_job_id(struct store *store)
{
    int64_t last = store->last_job;
    int64_t next = store->writer ? cell_next_job(store->writer->database.text, last) : last + 1;
    store->last_job = next;
    return next;
}
