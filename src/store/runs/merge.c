/*
 * Merges take no lock. Each writes a draft and a spare copy of it, and the one that swaps the head
 * renames its draft to the database. One that was overtaken starts again.
 */
#include "store/runs/merge.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "base/clock.h"
#include "store/internal.h"
#include "store/runs/cell.h"
#include "store/runs/replay.h"
#include "store/runs/version.h"

enum {
    SMALL_DATABASE_BYTES = 1 << 20,

    /* Beyond either of these, the logs slow a job's start. */
    MANY_LOGS = 64,
    MANY_LOG_BYTES = 1 << 20,

    COPIED_BYTES_A_SECOND = 4 << 20,
    ABANDONED_SECONDS = 10,        /* for a draft, besides the time to copy it */
    FORGOTTEN_SECONDS = 24 * 3600, /* for the other files of a daemon that was killed */
};

struct merge {
    const char *database;
    struct path parent; /* the head that it began with */
    struct path head;   /* the one that it makes, which also names its files */
    struct path draft, spare;
    struct version version;
    struct store store; /* on the draft, with any failure of this merge */
    bool overtaken;
};

static double age(struct timespec date)
{
    return fabs(clock_date() - (double)date.tv_sec - 1e-9 * (double)date.tv_nsec);
}

static double seconds_to_copy(const struct stat *file)
{
    return (double)file->st_size / COPIED_BYTES_A_SECOND;
}

static bool is_due(const char *database, enum merge_urgency urgency)
{
    if (access(runs_folder(database), W_OK) != 0 || !runs_prepare(database))
        return false;
    struct listing listing;
    struct stat file;
    off_t logs = 0, bytes = 0;
    bool under_way = false;
    listing_open(&listing, runs_folder(database), "*.@(log|taken|claim|draft)");
    for (const char *name; (name = listing_next(&listing));) {
        bool found = stat(runs_file(database, name, ""), &file) == 0;
        if (has_suffix(name, ".draft")) {
            under_way |= found && age(file.st_mtim) < ABANDONED_SECONDS + seconds_to_copy(&file);
        } else {
            logs++;
            bytes += found ? file.st_size : 0;
        }
    }
    listing_close(&listing);
    if (stat(database, &file) != 0)
        file = (struct stat){0};
    /* Live jobs write new logs at once, so merges for their sake keep apart. */
    bool worthwhile = urgency == MERGE_SOON ||
                      (urgency == MERGE_AT_END &&
                       (file.st_size <= SMALL_DATABASE_BYTES || bytes >= MANY_LOG_BYTES)) ||
                      ((bytes >= MANY_LOG_BYTES || logs >= MANY_LOGS) &&
                       age(file.st_mtim) >= seconds_to_copy(&file));
    return (logs > 0 || version_is_displaced(database)) &&
           (urgency == MERGE_NOW || (worthwhile && !under_way));
}

/* The head is a number, a unique name, and the identity of the file that it replaces. */
static void write_draft(struct merge *merge, struct batch_change **batch)
{
    const char *database = merge->database;
    struct version *version = &merge->version;
    struct store *store = &merge->store;
    /* Without its draft, the merge before this one cannot replace the file later. */
    store_require(store, cell_read(database, HEAD, &merge->parent) && runs_prepare(database) &&
                             (unlink(runs_file(database, merge->parent.text, ".draft")) == 0 ||
                              errno == ENOENT) &&
                             logs_take(database));
    version_open(version, database, true, store);
    merge->head = path_format("%" PRId64 ".%s%s", cell_number(merge->parent.text) + 1,
                              name_create().text, version->identity.text);
    merge->draft = runs_path(database, merge->head.text, ".draft");
    merge->spare = runs_path(database, merge->head.text, ".spare");
    if (store->failure)
        return;
    store_require(store, file_copy(version->fd, merge->draft.text, version->file) &&
                             file_copy_wal(version->path.text, merge->draft.text, version->file));
    store_open_copy(store, merge->draft.text);
    version_replay(version, database, store);
    replay_changes(store, batch);
    /* Each later merge would copy the empty pages. */
    int64_t empty = sql_run(store, "PRAGMA freelist_count", "");
    if (2 * empty > sql_run(store, "PRAGMA page_count", ""))
        sql_script(store, "VACUUM");
    store_close(store);
}

/* The old version's write-ahead log would corrupt the new one, and a kill must not lose it. */
static bool retire_wal(const char *database, const struct version *version)
{
    if (file_has_wal(version->path.text)) {
        struct store old = {0};
        store_connect(&old, database, EXCLUSIVE_VFS);
        sql_run(&old, "PRAGMA user_version", ""); /* closing then moves the log in */
        store_close(&old);
        errno = EBUSY;
        if (file_has_wal(database))
            return false;
    }
    unlink(path_format("%s-wal", database).text);
    unlink(path_format("%s-shm", database).text);
    return true;
}

static bool commit_draft(struct merge *merge)
{
    struct path folder = path_format("%s", merge->database);
    if (file_copy_named(merge->draft.text, merge->spare.text, merge->version.file) &&
        path_sync(merge->draft.text) && path_sync(merge->spare.text) &&
        retire_wal(merge->database, &merge->version) &&
        cell_swap(merge->database, HEAD, merge->parent.text, merge->head.text) &&
        rename(merge->draft.text, merge->database) == 0 && path_sync(dirname(folder.text)))
        return true;
    merge->overtaken = errno == EAGAIN || errno == ENOENT || errno == ESTALE;
    return store_require(&merge->store, false);
}

static void remove_merged(struct merge *merge, store_log_fn *log_line)
{
    const struct logs *logs = &merge->version.logs;
    for (int i = 0; i < logs->files.count; i++) {
        const char *name = logs->files.entries[i]->d_name;
        struct path path = runs_path(merge->database, name, "");
        if (!logs->damaged[i] && has_suffix(name, ".claim"))
            folder_remove(runs_folder(merge->database),
                          path_format("%s.@(db*|base*|draft|socket)", name_of(name).text).text);
        if (!logs->damaged[i])
            unlink(path.text);
        else if (rename(path.text, path_format("%s.damaged", path.text).text) == 0)
            log_line(LOG_ERR, "the damaged part of %s.damaged is left out", path.text);
    }
}

/* What a later merge is writing has a higher number than `head`, and stays. */
static void remove_leftovers(const char *database, const char *head, int64_t number)
{
    struct listing listing;
    listing_open(&listing, runs_folder(database), "*.@(draft*|spare|pin|socket|new)");
    for (const char *name; (name = listing_next(&listing));) {
        struct path path = runs_path(database, name, "");
        struct stat file;
        bool useless = strstr(name, ".draft") || has_suffix(name, ".spare")
                           ? cell_number(name) <= number && !(head && strstr(name, head))
                           : lstat(path.text, &file) == 0 && age(file.st_ctim) >= FORGOTTEN_SECONDS;
        if (useless && unlink(path.text) != 0)
            folder_remove(path.text, "*");
    }
    listing_close(&listing);
    folder_remove(runs_file(database, FORMAT_2_DRAFTS, ""), "*");
}

/* A failed rename on NFS may have taken place all the same, so the head decides about the spare. */
static void give_up(struct merge *merge)
{
    struct path head;
    unlink(merge->draft.text);
    unlink(path_format("%s-wal", merge->draft.text).text);
    if (cell_read(merge->database, HEAD, &head) && strcmp(head.text, merge->head.text) != 0) {
        unlink(merge->spare.text);
        merge->overtaken |= strcmp(head.text, merge->parent.text) != 0;
    }
}

enum store_status merge_with(const char *database, enum merge_urgency urgency,
                             struct batch_change **batch, store_log_fn *log_line, char *error)
{
    for (int attempt = 1; *batch || is_due(database, urgency); attempt++) {
        struct merge merge = {database, .version.fd = -1};
        write_draft(&merge, batch);
        if (!merge.store.failure && commit_draft(&merge)) {
            runs_follow_access(database);
            remove_merged(&merge, log_line);
            remove_leftovers(database, merge.head.text, cell_number(merge.head.text));
        } else {
            give_up(&merge);
        }
        version_close(&merge.version);
        memcpy(error, merge.store.error, STORE_ERROR_SIZE);
        if (!merge.overtaken || attempt == ATTEMPTS)
            return merge.store.failure;
    }
    return STORE_OK;
}

/* A failure midway is told at the end. */
void merge_if_due(const char *database, enum merge_urgency urgency, store_log_fn *log_line)
{
    char error[STORE_ERROR_SIZE];
    struct batch_change *none = NULL;
    if (merge_with(database, urgency, &none, log_line, error) != STORE_OK &&
        urgency != MERGE_MIDWAY)
        log_line(LOG_ERR, "cannot update %s: %s; what jobs have learned stays in %s.runs", database,
                 error, database);
}

void merge_remove_spare(const char *database)
{
    folder_remove(runs_file(database, HEAD, ""), "*");
    remove_leftovers(database, NULL, INT64_MAX);
}
