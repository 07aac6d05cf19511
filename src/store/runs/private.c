/* Builds a private view of the database, and shares each of its commits first. */
#include "store/runs/private.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>
#include <utlist.h>

#include "store/internal.h"
#include "store/runs/cell.h"
#include "store/runs/merge.h"
#include "store/runs/overlay.h"
#include "store/runs/replay.h"
#include "store/runs/version.h"

enum {
    UPKEEP_BYTES = 128 << 10, /* of log, between two looks at whether a merge is due */
    MANY_PAIRS = 10000,       /* to load such a table for a replay would slow a job's start */
};

struct writer {
    struct name name;
    struct store_use use;
    store_log_fn *log_line;
    struct path database;
    struct path note; /* of its socket */
    struct version version;
    bool blind;   /* it could not read the database */
    bool rescued; /* `database` is a copy */
    enum merge_occasion at_end;
    struct log log;
    size_t since_upkeep;
    char conflict[2 * STORE_ERROR_SIZE];
    struct batch_change *changes; /* of the open transaction */
};

bool store_is_private(const struct store *store)
{
    return store->writer;
}

void store_log_change(struct store *store, enum store_change kind,
                      const struct store_profile *profile, struct qlearn_trace trace,
                      struct finished_job *jobs)
{
    struct writer *writer = store->writer;
    if (!writer)
        return;
    struct batch_change *change = malloc(sizeof *change);
    if (!change) {
        store_fail(store, SQLITE_NOMEM, "out of memory");
        return;
    }
    /* If the commit fails, its retry has the same number, and counts once. */
    uint64_t number = replay_progress(store, writer->name.text) + 1;
    *change = (struct batch_change){writer->name,        number,         kind,
                                    .profile = *profile, .trace = trace, .jobs = jobs};
    DL_APPEND(writer->changes, change);
    store_find_profile(store, &profile->key, &change->before);
    if (kind == STORE_REPLACED || kind == STORE_DELETED)
        snprintf(change->generation, GENERATION_SIZE, "%s.%" PRIu64, writer->name.text, number);
    else
        replay_generation(store, &profile->key, change->generation);
    if (writer->blind && !*change->generation)
        snprintf(change->generation, GENERATION_SIZE, ANY_GENERATION);
    replay_note_generation(store, change);
}

static void drop_change(struct writer *writer, struct batch_change *change)
{
    DL_DELETE(writer->changes, change);
    free(change->pairs);
    free(change);
}

/* What jobs have added to an import since still counts. */
static void drop_imports(struct writer *writer)
{
    struct batch_change *change, *next;
    DL_FOREACH_SAFE (writer->changes, change, next) {
        if (change->kind != STORE_ADDED)
            continue;
        change->kind = STORE_LEARNED;
        change->before = change->profile;
        if (!change->jobs && change->trace.count == 0)
            drop_change(writer, change);
    }
}

static void note_large_tables(struct writer *writer, const struct batch_change *changes)
{
    for (; changes; changes = changes->next)
        if (changes->profile.pairs >= MANY_PAIRS && writer->at_end < MERGE_SOON)
            writer->at_end = MERGE_SOON;
}

/* Learning counts in any order, so it can wait in a log. Any other change is merged at once. */
static enum store_status share(struct writer *writer, char *error)
{
    const char *database = writer->database.text;
    const struct batch_change *change;
    DL_FOREACH (writer->changes, change)
        if (change->kind != STORE_LEARNED)
            return merge_with(database, MERGE_NOW, &writer->changes, writer->log_line, error);
    if (!writer->changes)
        return STORE_OK;
    size_t size;
    char *bytes = batch_encode(writer->changes, &size);
    bool logged = bytes && log_append(&writer->log, database, writer->name.text, bytes, size);
    free(bytes);
    if (!logged)
        return store_explain(error, STORE_FAILED, strerror(errno));
    note_large_tables(writer, writer->changes);
    /* What a command has changed goes into the file, for whoever copies it next. */
    if (!writer->use.socket || writer->rescued)
        writer->at_end = MERGE_NOW;
    if ((writer->since_upkeep += size) >= UPKEEP_BYTES) {
        writer->since_upkeep = 0;
        utimensat(AT_FDCWD, writer->note.text, NULL, 0);
        if (!writer->blind)
            merge_if_due(database, MERGE_MIDWAY, writer->log_line);
    }
    return STORE_OK;
}

const char *store_share(struct store *store)
{
    struct writer *writer = store->writer;
    if (!writer)
        return NULL;
    struct batch_change *change;
    DL_FOREACH (writer->changes, change) {
        replay_note_batch(store, change);
        if (change->kind != STORE_LEARNED &&
            !(change->pairs = store_copy_pairs(store, &change->profile)))
            store_fail(store, SQLITE_NOMEM, "out of memory");
    }
    char error[STORE_ERROR_SIZE];
    enum store_status status = store->failure ? STORE_OK : share(writer, error);
    bool conflict = status == STORE_CONFLICT;
    if (conflict) {
        snprintf(writer->conflict, sizeof writer->conflict,
                 "%s in the database, so only this private daemon has the import", error);
        drop_imports(writer);
        status = share(writer, error);
    }
    if (status != STORE_OK)
        store_fail(store, SQLITE_IOERR, "%s", error);
    while (writer->changes)
        drop_change(writer, writer->changes);
    return conflict ? writer->conflict : NULL;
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

void store_close_shared(struct store *store)
{
    struct writer *writer = store ? store->writer : NULL;
    store_close(store);
    if (!writer)
        return;
    close_view(writer);
    log_close(&writer->log);
    unlink(writer->note.text);
    merge_if_due(writer->database.text, writer->at_end, writer->log_line);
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
    version_replay(version, writer->database.text, store);
    note_large_tables(writer, version->logs.changes);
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
    writer->at_end = MERGE_AT_END;
    writer->note = path_format("%s", runs_file(path.text, writer->name.text, ".socket"));
    return open_private(writer, result, error);
}

int64_t store_next_job_id(struct store *store)
{
    int64_t last = store->last_job;
    int64_t next = store->writer ? cell_next_job(store->writer->database.text, last) : last + 1;
    store->last_job = next;
    return next;
}
