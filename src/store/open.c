/* Locks, recognises, checks or creates the database, and never alters a file that it refuses. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "store/internal.h"

enum {
    SMALL_DATABASE_BYTES = 512 << 10, /* checking this much does not delay start-up */
    CHECK_PROGRESS_STEPS = 1000,
};

/* The start of a database file: https://www.sqlite.org/fileformat.html */
struct file_header {
    char magic[16];
    char unused[52];
    uint32_t application_id; /* big-endian */
};

enum store_status store_explain(char *error, enum store_status status, const char *reason)
{
    snprintf(error, STORE_ERROR_SIZE, "%s", reason);
    return status;
}

/* One byte that SQLite never locks. Unlike flock on NFS, this does not collide with SQLite. */
enum store_status store_lock_file(int fd, short type, char *error)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_len = 1};
    if (fcntl(fd, F_OFD_SETLK, &lock) == 0)
        return STORE_OK;
    if (errno == EAGAIN || errno == EACCES)
        return store_explain(error, STORE_IN_USE, "it is in use by another qremapd or qremapctl");
    snprintf(error, STORE_ERROR_SIZE, "it cannot be locked: %s", strerror(errno));
    return STORE_FAILED;
}

/* Done without SQLite, which would recover another program's journal. */
enum store_status store_recognise_file(int fd, char *error)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return store_explain(error, STORE_REFUSED, "it is not a regular file");
    struct file_header header = {0};
    ssize_t size = pread(fd, &header, sizeof header, 0);
    if (size < 0)
        return store_explain(error, STORE_FAILED, strerror(errno));
    if (size > 0 && memcmp(header.magic, "SQLite format 3", sizeof header.magic) != 0)
        return store_explain(error, STORE_REFUSED, "it is not a SQLite database, or it is corrupt");
    if (size > 0 && be32toh(header.application_id) != STORE_APPLICATION_ID)
        return store_explain(error, STORE_REFUSED,
                             "it is not a qremap database but another program's");
    return STORE_OK;
}

bool store_is_local(const char *path)
{
    static const unsigned long local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                          TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC};
    struct statfs system;
    if (statfs(path, &system) == 0)
        for (size_t i = 0; i < sizeof local / sizeof *local; i++)
            if ((unsigned long)system.f_type == local[i])
                return true;
    return false;
}

/*
 * Shared memory lets other tools read a database in use, but only works on a local file system.
 * Elsewhere unix-excl holds an exclusive lock and keeps the log's index on the heap.
 */
static const char *choose_vfs(const char *path)
{
    return store_is_local(path) ? "unix" : EXCLUSIVE_VFS;
}

bool store_has_wal(const char *path)
{
    char wal[PATH_MAX + sizeof "-wal"];
    snprintf(wal, sizeof wal, "%s-wal", path);
    struct stat file;
    return stat(wal, &file) == 0 && file.st_size > 0;
}

enum store_status store_status(struct store *store)
{
    switch (store->failure) {
    case SQLITE_OK:
        return STORE_OK;
    case SQLITE_BUSY:
        return STORE_IN_USE;
    case SQLITE_CONSTRAINT:
        return STORE_CONFLICT;
    case SQLITE_FORMAT:
        return STORE_REFUSED;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR: {
        char detail[STORE_ERROR_SIZE / 2];
        snprintf(detail, sizeof detail, "%.*s", (int)sizeof detail - 1, store->error);
        snprintf(store->error, sizeof store->error, "it is corrupt (%s)", detail);
        return STORE_REFUSED;
    }
    default:
        return STORE_FAILED;
    }
}

static int is_abandoned(void *store)
{
    return atomic_load(&((struct store *)store)->abandoned);
}

static void check_pages(struct store *store)
{
    sqlite3_progress_handler(store->db, CHECK_PROGRESS_STEPS, is_abandoned, store);
    struct columns row = {.statement = sql_query(store, "PRAGMA quick_check(1)", "")};
    if (sql_step(store, row.statement)) {
        const char *verdict = column_text(&row);
        const char *last_line = strrchr(verdict, '\n');
        if (strcmp(verdict, "ok") != 0)
            store_fail(store, SQLITE_CORRUPT, "%s", last_line ? last_line + 1 : verdict);
    }
    sqlite3_reset(row.statement);
    sqlite3_progress_handler(store->db, 0, NULL, NULL);
    sqlite3_db_release_memory(store->db);
    store->checked = !store->failure;
    if (store->checked)
        store->keep_wal = false;
}

enum store_status store_check(struct store *store)
{
    store->failure = 0;
    if (!store->checked)
        check_pages(store);
    return store_status(store);
}

void store_abandon_check(struct store *store)
{
    atomic_store(&store->abandoned, true);
}

/* A switch that fails reports only the mode that stays. */
static bool in_log_mode(struct store *store, const char *pragma)
{
    struct columns row = {.statement = sql_query(store, pragma, "")};
    bool logging = sql_step(store, row.statement) && strcmp(column_text(&row), "wal") == 0;
    sqlite3_reset(row.statement);
    return logging;
}

void store_prepare(struct store *store, bool thorough)
{
    sql_script(store, "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608");
    int64_t format = 0;
    if ((store->bytes = sql_file_bytes(store)) > 0) {
        format = schema_check(store);
        if (thorough || store->bytes <= SMALL_DATABASE_BYTES)
            check_pages(store);
    }
    schema_upgrade(store, format);
    store->checked |= format == 0;
    store->last_job = store->saved_last_job = sql_run(store, "SELECT last_job FROM counters", "");
}

/* The schema goes in before the log starts, so that the file itself has the application id. */
static void prepare_database(struct store *store)
{
    sql_script(store, "PRAGMA synchronous = FULL");
    bool logging = in_log_mode(store, "PRAGMA journal_mode");
    /* Either of these writes to the file, which must be sound for that. */
    store_prepare(store, !logging || sql_run(store, "PRAGMA user_version", "") < STORE_FORMAT);
    if (!logging && !in_log_mode(store, "PRAGMA journal_mode = WAL"))
        store_fail(store, SQLITE_CANTOPEN, "its write-ahead log cannot be started");
}

/* A database restored from a copy may be readable by others. */
static void make_private(const struct store *store)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char path[PATH_MAX + sizeof "-wal"];
        snprintf(path, sizeof path, "%s%s", store->path, suffixes[i]);
        chmod(path, S_IRUSR | S_IWUSR);
    }
}

static struct store *connect_and_prepare(const char *path, const char *vfs)
{
    struct store *store = store_connect(path, vfs);
    if (store && !store->failure) {
        store->keep_wal = store_has_wal(path);
        prepare_database(store);
    }
    return store;
}

/* By its absolute path, which SQLite cannot take for a URI or for ":memory:". */
static struct store *connect_writer(const char *path, int fd)
{
    char *absolute = realpath(path, NULL);
    struct store *store = absolute ? connect_and_prepare(absolute, choose_vfs(absolute)) : NULL;
    /* A full disk has no room for the shared memory, and advice must start all the same. */
    if (store && (store->failure == SQLITE_IOERR || store->failure == SQLITE_FULL)) {
        store_close(store);
        store = connect_and_prepare(absolute, EXCLUSIVE_VFS);
    }
    free(absolute);
    if (store)
        store->lock = fd;
    return store;
}

enum store_status store_open(const char *path, struct store **result, char error[STORE_ERROR_SIZE])
{
    *result = NULL;
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return store_explain(error, STORE_FAILED, strerror(errno));
    enum store_status status = store_recognise_file(fd, error);
    if (status == STORE_OK)
        status = store_lock_file(fd, F_WRLCK, error);
    struct store *store = status == STORE_OK ? connect_writer(path, fd) : NULL;
    if (!store) {
        if (status == STORE_OK)
            status = store_explain(error, STORE_FAILED, strerror(errno));
        close(fd);
        return status;
    }
    if ((status = store_status(store)) != STORE_OK) {
        store_explain(error, status, store->error);
        store_close(store);
        return status;
    }
    make_private(store);
    *result = store;
    return STORE_OK;
}

struct store *store_open_copy(const char *path)
{
    struct store *store = store_connect(path, "unix-none");
    if (store) {
        sql_script(store, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;"
                          "PRAGMA journal_mode = OFF");
        store_prepare(store, true);
    }
    return store;
}

struct store *store_open_reader(const struct store *writer, char error[STORE_ERROR_SIZE])
{
    /* Not SQLITE_OPEN_READONLY, with which unix-excl would take no lock and use shared memory. */
    struct store *store = store_connect(writer->path, writer->vfs);
    if (store)
        sql_script(store, "PRAGMA query_only = ON; PRAGMA temp_store = MEMORY;"
                          "PRAGMA cache_size = -512");
    if (store && !store->failure)
        return store;
    store_explain(error, STORE_FAILED, store ? store->error : "out of memory");
    store_close(store);
    return NULL;
}
