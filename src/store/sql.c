/* One SQLite connection: cached statements, transactions, and a failure that sticks. */
#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "store/internal.h"

enum { BUSY_TIMEOUT_MS = 500 };

struct statement {
    const char *sql;
    sqlite3_stmt *prepared;
    struct statement *next;
};

void store_fail(struct store *store, int code, const char *format, ...)
{
    if (store->failure)
        return;
    store->failure = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(store->error, sizeof store->error, format, arguments);
    va_end(arguments);
}

static bool succeeded(struct store *store, int code)
{
    if (code == SQLITE_OK)
        return true;
    /* sqlite3_system_errno is not set by a COMMIT that fails. */
    int cause = sqlite3_system_errno(store->db) ? sqlite3_system_errno(store->db) : errno;
    if (store->shown_path && (code == SQLITE_FULL || (code == SQLITE_IOERR && cause == ENOSPC)))
        store_fail(store, code, "there is no room for the temporary file %s; see TMPDIR",
                   store->path);
    else if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        store_fail(store, code, "%s (%s)", sqlite3_errmsg(store->db), strerror(cause));
    else
        store_fail(store, code, "%s", sqlite3_errmsg(store->db));
    return false;
}

struct store *store_connect(const char *path, const char *vfs)
{
    struct store *store = calloc(1, sizeof *store);
    if (!store || !(store->path = strdup(path))) {
        free(store);
        return NULL;
    }
    store->lock = -1;
    store->vfs = vfs;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (succeeded(store, sqlite3_open_v2(path, &store->db, flags, vfs)))
        sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    return store;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    struct statement *statement, *next;
    LL_FOREACH_SAFE (store->statements, statement, next) {
        sqlite3_finalize(statement->prepared);
        free(statement);
    }
    if (store->keep_wal)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(store->db);
    /* Last, because closing any descriptor of the file drops SQLite's locks. */
    if (store->lock >= 0)
        close(store->lock);
    free(store->path);
    free(store);
}

const char *store_error(const struct store *store)
{
    return store->error;
}

const char *store_path(const struct store *store)
{
    return store->shown_path ? store->shown_path : store->path;
}

const char *store_file(const struct store *store)
{
    return store->path;
}

uint64_t store_bytes(const struct store *store)
{
    return store->bytes;
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
    struct statement *statement;
    LL_SEARCH_SCALAR(store->statements, statement, sql, sql);
    if (statement) {
        sqlite3_reset(statement->prepared);
        return statement->prepared;
    }
    if (!(statement = calloc(1, sizeof *statement))) {
        store_fail(store, SQLITE_NOMEM, "out of memory");
        return NULL;
    }
    if (!succeeded(store, sqlite3_prepare_v2(store->db, sql, -1, &statement->prepared, NULL))) {
        free(statement);
        return NULL;
    }
    statement->sql = sql;
    LL_PREPEND(store->statements, statement);
    return statement->prepared;
}

sqlite3_stmt *sql_query(struct store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = store->failure ? NULL : prepare(store, sql);
    if (!statement)
        return NULL;
    va_list arguments;
    va_start(arguments, types);
    for (int index = 1; *types; types++, index++) {
        if (*types == 'i') {
            sqlite3_bind_int64(statement, index, va_arg(arguments, int64_t));
        } else if (*types == 'd') {
            sqlite3_bind_double(statement, index, va_arg(arguments, double));
        } else if (*types == 's') {
            sqlite3_bind_text(statement, index, va_arg(arguments, char *), -1, SQLITE_STATIC);
        } else {
            assert(*types == 'k');
            const struct store_key *key = va_arg(arguments, const struct store_key *);
            sqlite3_bind_int64(statement, index++, key->owner);
            sqlite3_bind_text(statement, index, key->name, -1, SQLITE_STATIC);
        }
    }
    va_end(arguments);
    return statement;
}

bool sql_step(struct store *store, sqlite3_stmt *statement)
{
    if (store->failure)
        return false;
    errno = 0;
    int code = sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        succeeded(store, code);
    return code == SQLITE_ROW;
}

int64_t sql_integer(struct store *store, sqlite3_stmt *statement)
{
    int64_t value = sql_step(store, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return value;
}

void sql_script(struct store *store, const char *sql)
{
    errno = 0;
    if (!store->failure)
        succeeded(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

uint64_t sql_file_bytes(struct store *store)
{
    return (uint64_t)(sql_run(store, "PRAGMA page_count", "") *
                      sql_run(store, "PRAGMA page_size", ""));
}

void store_begin_read(struct store *store)
{
    store->failure = 0;
    store->writing = false;
    sql_run(store, "BEGIN", "");
}

void store_begin_write(struct store *store)
{
    store->failure = 0;
    store->writing = true;
    int moved = 0;
    if (store->lock >= 0)
        sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved)
        store_fail(store, SQLITE_READONLY, "the database file was removed or replaced");
    sql_run(store, "BEGIN IMMEDIATE", "");
}

bool store_end(struct store *store)
{
    struct statement *statement;
    LL_FOREACH (store->statements, statement)
        sqlite3_reset(statement->prepared);
    int64_t last_job = store->last_job;
    if (store->writing && last_job > store->saved_last_job)
        sql_run(store, "UPDATE counters SET last_job = ?", "i", last_job);
    uint64_t bytes = store->writing ? sql_file_bytes(store) : 0;
    sql_run(store, "COMMIT", "");
    /* Some failures have rolled back already. */
    if (store->failure && !sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    if (store->writing && !store->failure) {
        store->bytes = bytes;
        store->saved_last_job = last_job;
    }
    return !store->failure;
}

int64_t column_integer(struct columns *columns)
{
    return sqlite3_column_int64(columns->statement, columns->next++);
}

double column_real(struct columns *columns)
{
    return sqlite3_column_double(columns->statement, columns->next++);
}

const char *column_text(struct columns *columns)
{
    const unsigned char *text = sqlite3_column_text(columns->statement, columns->next++);
    return text ? (const char *)text : "";
}

void column_key(struct columns *columns, struct store_key *key)
{
    *key = (struct store_key){.owner = column_integer(columns)};
    snprintf(key->name, sizeof key->name, "%s", column_text(columns));
}
