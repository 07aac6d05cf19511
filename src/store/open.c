/* Locks, recognises, checks or creates the database, and never alters a file that it refuses. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/internal.h"

#define IS_LOGGING "SELECT journal_mode = 'wal' FROM pragma_journal_mode"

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

/* Done without SQLite, which would recover another program's journal. */
static void recognise_file(struct store *store, int fd)
{
    struct stat file;
    struct file_header header = {0};
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        store_fail(store, STORE_REFUSED, "it is not a regular file");
    else if (!store_require(store, pread(fd, &header, sizeof header, 0) >= 0) || file.st_size == 0)
        return;
    else if (memcmp(header.magic, "SQLite format 3", sizeof header.magic) != 0)
        store_fail(store, STORE_REFUSED, "it is not a SQLite database, or it is corrupt");
    else if (be32toh(header.application_id) != STORE_APPLICATION_ID)
        store_fail(store, STORE_REFUSED, "it is not a qremap database but another program's");
}

/* One byte that SQLite never locks. Unlike flock on NFS, this does not collide with SQLite. */
void store_lock_file(struct store *store, int fd, short type)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_len = 1};
    recognise_file(store, fd);
    if (store->failure || fcntl(fd, F_OFD_SETLK, &lock) == 0)
        return;
    if (errno == EAGAIN || errno == EACCES)
        store_fail(store, STORE_IN_USE, "it is in use by another qremapd or qremapctl");
    else if (type == F_WRLCK) /* those who share a database do without locks */
        store_fail(store, STORE_FAILED, "it cannot be locked: %m");
}

static int is_abandoned(void *store)
{
    return atomic_load(&((struct store *)store)->abandoned);
}

void store_check(struct store *store)
{
    if (store->failure || store->checked)
        return;
    sqlite3_progress_handler(store->db, CHECK_PROGRESS_STEPS, is_abandoned, store);
    sql_query(store, "PRAGMA quick_check(1)", "");
    const char *verdict = sql_text(store, 0), *last_line = strrchr(verdict, '\n');
    if (strcmp(verdict, "ok") != 0)
        store_fail(store, STORE_REFUSED, "it is corrupt (%s)", last_line ? last_line + 1 : verdict);
    sql_finish(store);
    sqlite3_progress_handler(store->db, 0, NULL, NULL);
    sqlite3_db_release_memory(store->db);
    store->checked = !store->failure;
}

void store_prepare(struct store *store, bool thorough)
{
    sql_script(store, "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608");
    store->bytes = sql_file_bytes(store);
    int64_t format = store->bytes > 0 ? schema_check(store) : 0;
    if (thorough || store->bytes <= SMALL_DATABASE_BYTES)
        store_check(store);
    schema_upgrade(store, format);
    store->last_job = sql_run(store, "SELECT last_job FROM counters", "");
}

/* The schema goes in before the log starts, so that the file itself has the application id. */
static void open_writer(struct store *store, const char *path, const char *vfs)
{
    store_connect(store, path, vfs);
    store->inherited_wal = file_has_wal(path);
    sql_script(store, "PRAGMA synchronous = FULL");
    /* A start of the log and an upgrade write to the file, which must be sound for that. */
    store_prepare(store, !sql_run(store, IS_LOGGING, "") ||
                             sql_run(store, "PRAGMA user_version", "") < STORE_FORMAT);
    sql_script(store, "PRAGMA journal_mode = WAL");
    if (!sql_run(store, IS_LOGGING, ""))
        store_fail(store, STORE_FAILED, "its write-ahead log cannot be started");
}

/*
 * Shared memory lets other tools read a database in use, but needs a local file system that is not
 * full. Without that, unix-excl holds an exclusive lock and keeps the log's index on the heap.
 */
void store_open(struct store *store, const char *path)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    char absolute[PATH_MAX]; /* which SQLite cannot take for a URI or for ":memory:" */
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, S_IRUSR | S_IWUSR);
    if (store_require(store, fd >= 0 && realpath(path, absolute)))
        store_lock_file(store, fd, F_WRLCK);
    if (!store->failure)
        open_writer(store, absolute, store_is_local(absolute) ? "unix" : EXCLUSIVE_VFS);
    if (store->db && store->failure == STORE_FAILED) {
        store_close(store);
        store->failure = STORE_OK;
        open_writer(store, absolute, EXCLUSIVE_VFS);
    }
    store->lock = fd;
    store->path = store->file;
    /* A database restored from a copy may be readable by others. */
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes && !store->failure; i++)
        chmod(path_format("%s%s", absolute, suffixes[i]).text, S_IRUSR | S_IWUSR);
}

void store_open_copy(struct store *store, const char *path)
{
    store_connect(store, path, "unix-none");
    sql_script(store, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;"
                      "PRAGMA journal_mode = OFF");
    store_prepare(store, true);
}

void store_open_reader(struct store *store, const struct store *writer)
{
    *store = (struct store){0};
    /* Not SQLITE_OPEN_READONLY, with which unix-excl would take no lock and use shared memory. */
    store_connect(store, writer->file, writer->vfs);
    sql_script(store, "PRAGMA query_only = ON; PRAGMA temp_store = MEMORY;"
                      "PRAGMA cache_size = -512");
    if (store->failure)
        store_close(store);
}
