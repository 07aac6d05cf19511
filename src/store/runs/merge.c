/*
 * The next version is drafted as the only file in the folder `merge`, and renaming it to the
 * database both commits it and frees the folder. Anybody may remove a draft that seems abandoned:
 * if its maker is alive after all, the rename fails and nothing is lost.
 */
#include "store/runs/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "store/internal.h"
#include "store/runs/format_1.h"
#include "store/runs/replay.h"

#define DRAFTS "merge"
#define LOCKLESS_VFS "unix-none"

enum {
    SMALL_DATABASE_BYTES = 1 << 20,

    /* Beyond any of these, the logs slow a run's start. */
    MANY_LOGS = 64,
    MANY_LOG_BYTES = 1 << 20,
    MANY_TABLE_PAIRS = 10000,

    /* Live runs write new logs at once, so merges for their sake keep apart. */
    COPIED_BYTES_A_SECOND = 4 << 20,
    MERGE_INTERVAL_SECONDS = 10,

    ABANDONED_SECONDS = 10, /* for a draft, besides the time to copy it */
    PATIENCE_SECONDS = 2,
    RETRY_MS = 5,
    FORGOTTEN_SECONDS = 24 * 3600, /* for the other files of a run that was killed */
};

struct merge {
    const char *database;
    char name[RUN_NAME_SIZE];
    struct path draft;
    int draft_fd;
    int version;
    struct logs logs;
    struct listing format_1;       /* the runs of that format that went in */
    char reason[STORE_ERROR_SIZE]; /* of a failure */
    struct path damaged;           /* a file that was left out, or "" */
};

static double seconds_since_change(const struct stat *file)
{
    return clock_date() - (double)file->st_mtim.tv_sec - 1e-9 * (double)file->st_mtim.tv_nsec;
}

static double seconds_to_copy(const struct stat *file)
{
    return (double)file->st_size / COPIED_BYTES_A_SECOND;
}

static bool logs_are_long(const struct logs *logs, const struct stat *database)
{
    for (size_t i = 0; i < logs->batch_count; i++)
        if (logs->batches[i].table_pairs >= MANY_TABLE_PAIRS)
            return true;
    return logs->bytes >= MANY_LOG_BYTES ||
           (logs->file_count >= MANY_LOGS &&
            fabs(seconds_since_change(database)) >= seconds_to_copy(database));
}

static bool is_due(const char *database, enum merge_occasion occasion)
{
    struct stat file = {0};
    if (access(runs_folder(database), W_OK) != 0 ||
        (stat(database, &file) == 0 && access(database, W_OK) != 0))
        return false;
    if (occasion == MERGE_AT_START)
        return format_1_runs_wait(database);
    if (occasion == MERGE_DURING_RUN && fabs(seconds_since_change(&file)) < MERGE_INTERVAL_SECONDS)
        return false;
    struct logs logs;
    bool readable = logs_read(&logs, database, false);
    bool cheap = occasion == MERGE_AT_END && file.st_size <= SMALL_DATABASE_BYTES;
    bool due = occasion == MERGE_NOW || cheap ? logs.file_count > 0 || file.st_size == 0
                                              : logs_are_long(&logs, &file);
    logs_free(&logs);
    return readable && due;
}

static bool has_recent_draft(const char *folder)
{
    struct listing listing;
    listing_open(&listing, folder);
    bool recent = false;
    struct stat file;
    for (const char *name; !recent && (name = listing_next(&listing, ""));)
        recent = stat(path_format("%s/%s", folder, name).text, &file) == 0 &&
                 fabs(seconds_since_change(&file)) < ABANDONED_SECONDS + seconds_to_copy(&file);
    listing_close(&listing);
    return recent;
}

/* False with errno ENOTEMPTY if another merge is under way. */
static bool begin_draft(struct merge *merge, bool insist)
{
    struct path folder = path_format("%s", runs_file(merge->database, DRAFTS, ""));
    if (!insist && has_recent_draft(folder.text)) {
        errno = ENOTEMPTY;
        return false;
    }
    folder_clear(folder.text);
    merge->draft = path_format("%s/%s", folder.text, merge->name);
    merge->draft_fd = folder_install(merge->database, DRAFTS, merge->name);
    return merge->draft_fd >= 0;
}

static bool fail(struct merge *merge)
{
    store_explain(merge->reason, STORE_FAILED, strerror(errno));
    return false;
}

static bool copy_version(struct merge *merge)
{
    if (version_open(merge->database, &merge->version, merge->reason) != STORE_OK)
        return false;
    struct stat file;
    return merge->version < 0 ||
           (file_copy(merge->version, merge->draft_fd) &&
            version_copy_wal(merge->database, merge->draft.text) &&
            fstat(merge->version, &file) == 0 &&
            (geteuid() != 0 || file.st_uid == 0 ||
             fchown(merge->draft_fd, file.st_uid, file.st_gid) == 0)) ||
           fail(merge);
}

/* A draft needs no journal: if anything fails, it is thrown away. */
static bool fill_draft(struct merge *merge)
{
    struct store *store = store_connect(merge->draft.text, LOCKLESS_VFS);
    if (!store)
        return fail(merge);
    sql_script(store, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF;"
                      "PRAGMA journal_mode = OFF");
    store_prepare(store, true);
    if (!store->failure)
        logs_take(merge->database, merge->name);
    if (!store->failure && !logs_read(&merge->logs, merge->database, true))
        store_fail(store, SQLITE_IOERR, "%s", strerror(errno));
    if (!store->failure) {
        store_begin_write(store);
        format_1_merge(store, merge->database, &merge->format_1, &merge->damaged);
        replay_logs(store, &merge->logs);
        store_end(store);
    }
    /* Each later merge would copy the empty pages. */
    if (2 * sql_run(store, "PRAGMA freelist_count", "") > sql_run(store, "PRAGMA page_count", ""))
        sql_script(store, "VACUUM");
    bool filled = store_status(store) == STORE_OK;
    store_explain(merge->reason, STORE_FAILED, store->error);
    store_close(store);
    return filled;
}

/* The old version's write-ahead log would corrupt the new one, and a kill must not lose it. */
static bool retire_wal(struct merge *merge)
{
    if (merge->version >= 0 && store_has_wal(merge->database)) {
        struct store *store = store_connect(merge->database, EXCLUSIVE_VFS);
        if (store)
            sql_run(store, "PRAGMA user_version", ""); /* closing then moves the log in */
        store_close(store);
        errno = EBUSY;
        if (store_has_wal(merge->database))
            return false;
    }
    unlink(path_format("%s-wal", merge->database).text);
    unlink(path_format("%s-shm", merge->database).text);
    return true;
}

static bool commit_draft(struct merge *merge)
{
    struct path folder = path_format("%s", merge->database);
    return (fsync(merge->draft_fd) == 0 && retire_wal(merge) &&
            rename(merge->draft.text, merge->database) == 0 && folder_sync(dirname(folder.text))) ||
           fail(merge);
}

static void remove_merged(struct merge *merge)
{
    for (size_t i = 0; i < merge->logs.file_count; i++) {
        const struct log_file *file = &merge->logs.files[i];
        if (file->damaged) {
            merge->damaged = path_format("%s", runs_file(merge->database, file->name, ".damaged"));
            rename(runs_file(merge->database, file->name, ""), merge->damaged.text);
        } else {
            unlink(runs_file(merge->database, file->name, ""));
        }
    }
    format_1_remove(merge->database, &merge->format_1);
}

/* None of these files holds anything that was learned. */
static void remove_forgotten(const char *database)
{
    struct listing listing;
    listing_open(&listing, runs_folder(database));
    for (const char *name; (name = listing_next(&listing, ""));) {
        char run[RUN_NAME_SIZE];
        struct stat socket;
        run_name_of(name, run);
        if (!(has_suffix(name, PIN_SUFFIX) || has_suffix(name, SOCKET_SUFFIX) ||
              has_suffix(name, NEW_SUFFIX)) ||
            clock_date() - (double)run_name_date(run) < FORGOTTEN_SECONDS ||
            (lstat(runs_file(database, run, SOCKET_SUFFIX), &socket) == 0 &&
             seconds_since_change(&socket) < FORGOTTEN_SECONDS))
            continue;
        if (has_suffix(name, NEW_SUFFIX))
            folder_clear(runs_file(database, name, ""));
        remove(runs_file(database, name, ""));
    }
    listing_close(&listing);
}

/* A merge whose draft was removed has not failed: another does its work. */
static bool make_version(struct merge *merge)
{
    bool merged = copy_version(merge) && fill_draft(merge) && commit_draft(merge);
    if (merged) {
        remove_merged(merge);
        remove_forgotten(merge->database);
    }
    close(merge->draft_fd);
    if (merge->version >= 0)
        close(merge->version);
    logs_free(&merge->logs);
    listing_close(&merge->format_1);
    if (merged)
        return true;
    unlink(path_format("%s-wal", merge->draft.text).text);
    return unlink(merge->draft.text) != 0 && errno == ENOENT;
}

bool merge_runs(const char *database, enum merge_occasion occasion, char error[MERGE_ERROR_SIZE])
{
    struct merge merge = {.database = database, .version = -1};
    run_name_create(merge.name);
    bool waits = occasion == MERGE_NOW || occasion == MERGE_AT_START;
    bool ok = true;
    for (double deadline = clock_now() + PATIENCE_SECONDS; is_due(database, occasion);) {
        bool insist = waits && clock_now() > deadline;
        if (begin_draft(&merge, insist))
            ok = make_version(&merge);
        else if (errno != ENOTEMPTY)
            ok = fail(&merge);
        else if (waits && !insist && poll(NULL, 0, RETRY_MS) <= 0)
            continue;
        break;
    }
    if (!ok)
        snprintf(error, MERGE_ERROR_SIZE,
                 "cannot update %s: %s; what runs have learned stays in %s.runs", database,
                 merge.reason, database);
    else if (*merge.damaged.text)
        snprintf(error, MERGE_ERROR_SIZE,
                 "the damaged part of %s is left out, and the file is kept", merge.damaged.text);
    return ok && !*merge.damaged.text;
}

bool merge_awaits_run(const char *database, const char *run)
{
    return access(runs_file(database, run, LOG_SUFFIX), F_OK) == 0;
}
