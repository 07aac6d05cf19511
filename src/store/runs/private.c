/* Builds a run's view of the database, and logs each of its commits first. */
#include "store/runs/private.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/internal.h"
#include "store/runs/counter.h"
#include "store/runs/overlay.h"
#include "store/runs/replay.h"

struct private_run {
    struct path database;
    struct path scratch;
    char name[RUN_NAME_SIZE];
    int version; /* the database as the run found it, or -1 */
    bool blind;  /* it did not look */
    bool pinned;
    struct log log;

    /* Those of the open transaction. Their traces and series are the caller's. */
    struct run_change *changes;
    size_t change_count;
};

bool store_is_private(const struct store *store)
{
    return store->run;
}

/* Adds an item of zeros to an array that doubles when it is full. NULL if the store has failed. */
static void *append(struct store *store, void *array, size_t *count, size_t size)
{
    char **items = array;
    char *grown = *items;
    if ((*count & (*count - 1)) == 0 && !store->failure)
        grown = reallocarray(*items, *count ? 2 * *count : 1, size);
    if (!grown)
        store_fail(store, SQLITE_NOMEM, "out of memory");
    if (!grown || store->failure)
        return NULL;
    *items = grown;
    return memset(grown + size * (*count)++, 0, size);
}

void store_log_change(struct store *store, const struct store_key *key, bool replaced,
                      const struct qlearn_trace *trace)
{
    struct private_run *run = store->run;
    struct run_change *change =
        run ? append(store, &run->changes, &run->change_count, sizeof *change) : NULL;
    if (!change)
        return;
    change->kind = replaced ? CHANGE_REPLACED : CHANGE_LEARNED;
    change->profile.key = *key;
    if (!replaced) {
        store_find_profile(store, key, &change->before);
        change->trace = *trace;
    }
}

void store_log_job(struct store *store, const struct store_job *job)
{
    if (!store->run || store->failure)
        return;
    struct run_change *change = &store->run->changes[store->run->change_count - 1];
    struct store_job *copy = append(store, &change->jobs, &change->job_count, sizeof *job);
    if (copy)
        *copy = *job;
}

/* Fills in what the transaction has made of the profile. */
static void complete_change(struct store *store, struct run_batch *batch, struct run_change *change)
{
    struct store_profile *profile = &change->profile;
    const struct store_key key = profile->key;
    if (!store_find_profile(store, &key, profile))
        change->kind = CHANGE_DELETED;
    if (change->kind == CHANGE_LEARNED) {
        replay_generation(store, &key, change->generation);
        if (store->run->blind && !*change->generation)
            snprintf(change->generation, GENERATION_SIZE, ANY_GENERATION);
        batch->table_pairs += profile->pairs;
        return;
    }
    snprintf(change->generation, GENERATION_SIZE, "%s.%" PRIu64, batch->run, batch->number);
    replay_set_generation(store, &key, change->generation);
    if (profile->pairs > 0 && !(change->pairs = calloc(profile->pairs, sizeof *change->pairs)))
        store_fail(store, SQLITE_NOMEM, "out of memory");
    store_read_pairs(store, &key, 0, change->pairs, profile->pairs);
}

/* The folder is made only now, so that reading a database leaves nothing beside it. */
static bool append_to_log(struct private_run *run, const char *bytes, size_t size)
{
    const char *database = run->database.text;
    if (access(runs_folder(database), F_OK) != 0 &&
        ((access(database, W_OK) != 0 && errno != ENOENT) ||
         (mkdir(runs_folder(database), S_IRWXU) != 0 && errno != EEXIST)))
        return false;
    return log_append(&run->log, database, run->name, bytes, size);
}

/* If the commit then fails, its retry is the same batch with the same number, and counts once. */
static void log_batch(struct store *store)
{
    struct private_run *run = store->run;
    struct run_batch batch = {.number = replay_progress(store, run->name) + 1,
                              .change_count = run->change_count};
    memcpy(batch.run, run->name, sizeof batch.run);
    replay_set_progress(store, run->name, batch.number);
    for (size_t i = 0; i < run->change_count; i++)
        complete_change(store, &batch, &run->changes[i]);
    size_t size;
    char *bytes = store->failure ? NULL : batch_encode(&batch, run->changes, &size);
    if (!bytes || !append_to_log(run, bytes, size))
        store_fail(store, SQLITE_IOERR, "%s", strerror(errno));
    free(bytes);
}

static void before_commit(struct store *store)
{
    struct private_run *run = store->run;
    if (run->change_count > 0)
        log_batch(store);
    for (size_t i = 0; i < run->change_count; i++) {
        free(run->changes[i].jobs);
        free(run->changes[i].pairs);
    }
    run->change_count = 0;
}

static void destroy_run(struct private_run *run)
{
    overlay_destroy();
    unlink(run->scratch.text);
    unlink(path_format("%s-wal", run->scratch.text).text);
    if (run->version >= 0)
        close(run->version);
    if (run->log.fd >= 0)
        close(run->log.fd);
    if (run->pinned)
        unlink(runs_file(run->database.text, run->name, PIN_SUFFIX));
    free(run->changes);
    free(run);
}

/* NFS does not keep a replaced file for those who have it open on other hosts. */
static void pin_version(struct private_run *run)
{
    if (run->version >= 0 && !store_is_local(run->version))
        run->pinned =
            linkat(AT_FDCWD, path_format("/proc/self/fd/%d", run->version).text, AT_FDCWD,
                   runs_file(run->database.text, run->name, PIN_SUFFIX), AT_SYMLINK_FOLLOW) == 0;
}

static enum store_status open_view(struct private_run *run, const struct logs *logs,
                                   struct store **result, char *error)
{
    const char *vfs = overlay_create(run->scratch.text, run->version);
    if (!vfs || (run->version >= 0 && !version_copy_wal(run->database.text, run->scratch.text)) ||
        !(*result = store_connect(run->scratch.text, vfs)))
        return store_explain(error, STORE_FAILED, strerror(errno));
    struct store *store = *result;
    sql_script(store, "PRAGMA synchronous = OFF");
    store_prepare(store, false);
    sql_script(store, "PRAGMA journal_mode = WAL");
    store->checked = true; /* a merge checks the rest, before it writes the next version */
    if (logs->batch_count > 0 && !store->failure) {
        store_begin_write(store);
        replay_logs(store, logs);
        store_end(store);
    }
    enum store_status status = store_status(store);
    return store_explain(error, status, store->error);
}

enum store_status store_open_private(const char *database, const char *scratch,
                                     struct store **result, char error[STORE_ERROR_SIZE])
{
    *result = NULL;
    struct private_run *run = malloc(sizeof *run);
    if (!run)
        return store_explain(error, STORE_FAILED, "out of memory");
    *run = (struct private_run){.database = path_format("%s", database),
                                .scratch = path_format("%s", scratch),
                                .version = -1,
                                .blind = unlink(scratch) == 0,
                                .log.fd = -1};
    run_name_of(basename(scratch), run->name);

    struct logs logs = {0};
    enum store_status status = STORE_OK;
    if (!run->blind)
        status = logs_read(&logs, database, false)
                     ? version_open(database, &run->version, error)
                     : store_explain(error, STORE_FAILED, strerror(errno));
    pin_version(run);
    struct store *store = NULL;
    if (status == STORE_OK)
        status = open_view(run, &logs, &store, error);
    logs_free(&logs);
    if (status != STORE_OK || !store) {
        store_close(store);
        destroy_run(run);
        return status;
    }
    store->shown_path = run->database.text;
    store->run = run;
    store->before_commit = before_commit;
    store->after_close = destroy_run;
    *result = store;
    return STORE_OK;
}

int64_t store_next_job_id(struct store *store)
{
    int64_t last = store->last_job;
    int64_t next = store->run ? counter_next(store->run->database.text, last) : last + 1;
    store->last_job = next;
    return next;
}

bool store_catch_up(struct store *store)
{
    struct logs logs;
    store->failure = 0;
    if (!logs_read(&logs, store->path, false))
        store_fail(store, SQLITE_IOERR, "%s", strerror(errno));
    else if (logs.batch_count > 0 && store_check(store) == STORE_OK) {
        store_begin_write(store);
        replay_logs(store, &logs);
        store_end(store);
    }
    logs_free(&logs);
    return !store->failure;
}
