/* Builds a private view of the database, and shares each of its commits first. */
#include "store/runs/private.h"

#include <fcntl.h>
#include <inttypes.h>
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
    enum merge_urgency at_end;
    struct log log;
    size_t since_upkeep;
    char conflict[2 * STORE_ERROR_SIZE];
    struct batch_change *changes; /* of the open transaction */
};

void store_log_change(struct store *store, enum store_change kind,
                      const struct store_profile *profile, struct qlearn_trace trace,
                      struct store_job *jobs)
{
    struct writer *writer = store->writer;
    if (!writer)
        return;
    /* If the commit fails, its retry has the same number, and counts once. */
    uint64_t number = replay_progress(store, writer->name.text) + 1;
    struct batch_change change = {writer->name,        number,         kind,
                                  .profile = *profile, .trace = trace, .jobs = jobs};
    store_find_profile(store, &profile->key, &change.before);
    const char *current = replay_generation(store, &profile->key);
    if (kind == STORE_REPLACED || kind == STORE_DELETED)
        snprintf(change.generation, GENERATION_SIZE, "%s.%" PRIu64, writer->name.text, number);
    else
        snprintf(change.generation, GENERATION_SIZE, "%s",
                 writer->blind && !*current ? ANY_GENERATION : current);
    replay_note_generation(store, &change);
    store_require(store, batch_add(&writer->changes, &change));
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
static void share(struct store *store)
{
    struct writer *writer = store->writer;
    const char *database = writer->database.text;
    if (store->failure || !writer->changes)
        return;
    const struct batch_change *change;
    DL_FOREACH (writer->changes, change) {
        if (change->kind != STORE_LEARNED) {
            store->failure =
                merge_with(database, MERGE_NOW, &writer->changes, writer->log_line, store->error);
            return;
        }
    }
    size_t size;
    char *bytes = batch_encode(writer->changes, &size);
    store_require(store,
                  bytes && log_append(&writer->log, database, writer->name.text, bytes, size));
    free(bytes);
    if (store->failure)
        return;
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
}

const char *store_share(struct store *store)
{
    struct writer *writer = store->writer;
    if (!writer)
        return NULL;
    struct batch_change *change;
    DL_FOREACH (writer->changes, change) {
        replay_note_batch(store, change);
        if (change->kind != STORE_LEARNED)
            change->pairs = store_copy_pairs(store, &change->profile);
    }
    share(store);
    bool conflict = store->failure == STORE_CONFLICT;
    if (conflict) {
        snprintf(writer->conflict, sizeof writer->conflict,
                 "%s in the database, so only this private daemon has the import", store->error);
        store->failure = STORE_OK;
        drop_imports(writer);
        share(store);
    }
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
    store->failure = STORE_OK;
    sql_run(store, "VACUUM INTO ?", "s", copy.text);
    writer->rescued = !store->failure && chmod(copy.text, S_IRUSR | S_IWUSR) == 0;
    store->failure = STORE_OK;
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

static void close_view(struct store *store)
{
    store_close(store);
    overlay_destroy();
    version_close(&store->writer->version);
}

void store_close_shared(struct store *store)
{
    struct writer *writer = store->writer;
    if (!writer) {
        store_close(store);
        return;
    }
    close_view(store);
    log_close(&writer->log);
    unlink(writer->note.text);
    merge_if_due(writer->database.text, writer->at_end, writer->log_line);
    free(writer);
}

/* Of the writer's version, or an empty one if that is closed. */
static void open_view(struct store *store)
{
    struct writer *writer = store->writer;
    struct version *version = &writer->version;
    struct path scratch = path_format("%s/" STORE_SCRATCH, writer->use.folder);
    unlink(path_format("%s-wal", scratch.text).text);
    const char *vfs = overlay_create(scratch.text, version->fd);
    if (!vfs || (version->fd >= 0 &&
                 !file_copy_wal(version->path.text, scratch.text, runs_access(scratch.text))))
        store_fail(store, STORE_FAILED, "%m, in %s", writer->use.folder);
    store->path = writer->database.text;
    store_connect(store, scratch.text, vfs);
    sql_script(store, "PRAGMA synchronous = OFF");
    store_prepare(store, false);
    sql_script(store, "PRAGMA journal_mode = WAL");
    store->checked = true; /* a merge checks the rest, before it writes the next version */
    version_replay(version, writer->database.text, store);
    note_large_tables(writer, version->logs.changes);
    logs_free(&version->logs);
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

static void open_private(struct store *store, const char *database, const struct store_use *use,
                         store_log_fn *log_line)
{
    struct writer *writer = store->writer = malloc(sizeof *writer);
    if (!store_require(store, writer))
        return;
    *writer = (struct writer){name_create(),    *use,
                              log_line,         path_format("%s", database),
                              .version.fd = -1, .at_end = MERGE_AT_END,
                              .log.fd = -1};
    writer->note = runs_path(database, writer->name.text, ".socket");
    bool stranded = use->socket && !write_note(writer);
    store_require(store, version_create(database));
    version_open(&writer->version, database, false, store);
    if (!store->failure)
        open_view(store);
    if (store->failure && use->socket) {
        log_line(LOG_ERR, "cannot use the database %s: %s; the job starts untrained", database,
                 store->error);
        close_view(store);
        store->failure = STORE_OK;
        writer->blind = true;
        open_view(store);
    }
    if (store->failure)
        writer->at_end = MERGE_MIDWAY; /* which reports no second failure */
    else if (stranded)
        store_rescue(store);
}

static void open_alone(struct store *store, const char *database, store_log_fn *log_line)
{
    merge_if_due(database, MERGE_NOW, log_line);
    if (version_is_displaced(database))
        store_fail(store, STORE_FAILED,
                   "it is missing, and cannot be restored from its .runs folder");
    else
        store_open(store, database);
    if (!store->failure)
        merge_remove_spare(database);
}

void store_open_shared(struct store *store, const char *database, const struct store_use *use,
                       store_log_fn *log_line)
{
    if (use)
        open_private(store, path_resolve(database).text, use, log_line);
    else
        open_alone(store, path_resolve(database).text, log_line);
}

int64_t store_next_job_id(struct store *store)
{
    int64_t last = store->last_job;
    int64_t next = store->writer ? cell_next_job(store->writer->database.text, last) : last + 1;
    store->last_job = next;
    return next;
}
