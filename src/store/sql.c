/* One SQLite connection: cached statements, transactions, and a failure that sticks. */
#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "store/internal.h"

enum { BUSY_TIMEOUT_MS = 500 };

void store_fail(struct store *store, enum store_status failure, const char *format, ...)
{
    if (store->failure)
        return;
    store->failure = failure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(store->error, sizeof store->error, format, arguments);
    va_end(arguments);
}

bool store_require(struct store *store, bool done)
{
    if (!done)
        store_fail(store, STORE_FAILED, "%m");
    return !store->failure;
}

static void check(struct store *store, int code)
{
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return;
    /* sqlite3_system_errno is not set by a COMMIT that fails. */
    int cause = sqlite3_system_errno(store->db) ? sqlite3_system_errno(store->db) : errno;
    const char *message = sqlite3_errmsg(store->db);
    if (store->writer && (code == SQLITE_FULL || (code == SQLITE_IOERR && cause == ENOSPC)))
        store_fail(store, STORE_FAILED, "there is no room for the temporary file %s; see TMPDIR",
                   store->file);
    else if (cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        store_fail(store, STORE_FAILED, "%s (%s)", message, strerror(cause));
    else if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        store_fail(store, STORE_REFUSED, "it is corrupt (%s)", message);
    else
        store_fail(store, code == SQLITE_BUSY ? STORE_IN_USE : STORE_FAILED, "%s", message);
}

void store_connect(struct store *store, const char *path, const char *vfs)
{
    if (store->failure)
        return;
    snprintf(store->file, sizeof store->file, "%s", path);
    store->vfs = vfs;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    check(store, sqlite3_open_v2(path, &store->db, flags, vfs));
    if (!store->failure)
        sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
}

void store_close(struct store *store)
{
    sql_finish(store);
    for (size_t i = 0; store->texts[i]; i++) {
        sqlite3_finalize(store->statements[i]);
        store->statements[i] = NULL;
    }
    if (store->db && store->inherited_wal && !store->checked)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(store->db);
    store->db = NULL;
    /* Last, because closing any descriptor of the file drops SQLite's locks. */
    if (store->lock > 0)
        close(store->lock);
}

int64_t field_get(const struct field *field, const void *whole)
{
    const void *member = (const char *)whole + field->offset;
    int64_t value;
    if (field->size < sizeof value)
        return field->size == sizeof(bool) ? *(const bool *)member : *(const uint32_t *)member;
    memcpy(&value, member, sizeof value);
    return value;
}

void field_set(const struct field *field, void *whole, int64_t value)
{
    void *member = (char *)whole + field->offset;
    if (field->size == sizeof(bool))
        *(bool *)member = value;
    else if (field->size == sizeof(uint32_t))
        *(uint32_t *)member = (uint32_t)value;
    else
        memcpy(member, &value, sizeof value);
}

/* Returns the index of the next parameter. */
static int bind_fields(sqlite3_stmt *statement, int index, const struct field *field,
                       const void *whole)
{
    for (; field->size; field++, index++) {
        const void *member = (const char *)whole + field->offset;
        if (field->type == FIELD_TEXT)
            sqlite3_bind_text(statement, index, member, -1, SQLITE_STATIC);
        else if (field->type == FIELD_REAL)
            sqlite3_bind_double(statement, index, *(const double *)member);
        else
            sqlite3_bind_int64(statement, index, field_get(field, whole));
    }
    return index;
}

int sql_read(struct store *store, const struct field *fields, void *whole)
{
    int column = 0;
    for (const struct field *field = fields; field->size; field++, column++) {
        void *member = (char *)whole + field->offset;
        if (field->type == FIELD_TEXT)
            snprintf(member, field->size, "%s", sql_text(store, column));
        else if (field->type == FIELD_REAL)
            *(double *)member = sqlite3_column_double(store->row, column);
        else
            field_set(field, whole, sqlite3_column_int64(store->row, column));
    }
    return column;
}

const char *sql_text(struct store *store, int column)
{
    const unsigned char *text = store->row ? sqlite3_column_text(store->row, column) : NULL;
    return text ? (const char *)text : "";
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
    size_t i = 0;
    while (store->texts[i] && store->texts[i] != sql)
        i++;
    assert(i + 1 < STORE_STATEMENTS);
    store->texts[i] = sql;
    if (!store->statements[i])
        check(store, sqlite3_prepare_v2(store->db, sql, -1, &store->statements[i], NULL));
    return store->statements[i];
}

bool sql_query(struct store *store, const char *sql, const char *types, ...)
{
    static const struct field key[] = {{FIELD(store_key, owner)}, {FIELD(store_key, name)}, {0}};
    sql_finish(store);
    if (store->failure || !(store->row = prepare(store, sql)))
        return false;
    va_list arguments;
    va_start(arguments, types);
    for (int index = 1; *types; types++) {
        if (*types == 'i') {
            sqlite3_bind_int64(store->row, index++, va_arg(arguments, int64_t));
        } else if (*types == 's') {
            sqlite3_bind_text(store->row, index++, va_arg(arguments, char *), -1, SQLITE_STATIC);
        } else if (*types == 'b') {
            const void *blob = va_arg(arguments, void *);
            sqlite3_bind_blob64(store->row, index++, blob, va_arg(arguments, size_t),
                                SQLITE_STATIC);
        } else {
            const struct field *fields = *types == 'k' ? key : va_arg(arguments, struct field *);
            index = bind_fields(store->row, index, fields, va_arg(arguments, void *));
        }
    }
    va_end(arguments);
    return sql_next(store);
}

bool sql_next(struct store *store)
{
    errno = 0;
    int code = sqlite3_step(store->row);
    if (code != SQLITE_ROW) {
        check(store, code);
        sqlite3_reset(store->row);
        store->row = NULL;
    }
    return store->row;
}

int64_t sql_finish(struct store *store)
{
    int64_t value = store->row ? sqlite3_column_int64(store->row, 0) : 0;
    sqlite3_reset(store->row);
    store->row = NULL;
    return value;
}

void sql_script(struct store *store, const char *sql)
{
    sql_finish(store);
    errno = 0;
    if (!store->failure)
        check(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

uint64_t sql_file_bytes(struct store *store)
{
    int64_t pages = sql_run(store, "PRAGMA page_count", "");
    return (uint64_t)(pages * sql_run(store, "PRAGMA page_size", ""));
}

void store_begin_read(struct store *store)
{
    store->failure = STORE_OK;
    store->writing = false;
    sql_run(store, "BEGIN", "");
}

void store_begin_write(struct store *store)
{
    store->failure = STORE_OK;
    store->writing = true;
    int moved = 0;
    if (store->lock > 0)
        sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved)
        store_fail(store, STORE_FAILED, "the database file was removed or replaced");
    sql_run(store, "BEGIN IMMEDIATE", "");
}

bool store_end(struct store *store)
{
    if (store->writing)
        sql_run(store, "UPDATE counters SET last_job = ?1 WHERE last_job < ?1", "i",
                (int64_t)store->last_job);
    uint64_t bytes = store->writing ? sql_file_bytes(store) : store->bytes;
    sql_run(store, "COMMIT", "");
    if (!store->failure)
        store->bytes = bytes;
    else if (!sqlite3_get_autocommit(store->db)) /* some failures have rolled back already */
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return !store->failure;
}
