/* What the files of src/store share: the connection, and running SQL on it. */
#ifndef QREMAP_STORE_INTERNAL_H
#define QREMAP_STORE_INTERNAL_H

#include <sqlite3.h>
#include <stdatomic.h>

#include "store/store.h"

#define STORE_APPLICATION_ID 0x71726d70 /* "qrmp" */

#define EXCLUSIVE_VFS "unix-excl"

/* The id of the profile whose key is bound to ?1 and ?2. */
#define PROFILE_ID "(SELECT id FROM profiles WHERE owner = ?1 AND name = ?2)"

struct store {
    sqlite3 *db;
    char *path;
    const char *vfs;
    const char *shown_path; /* that of the user's database, if this file only stands for it */
    int lock;               /* the writer's descriptor of the file, else -1 */
    struct statement *statements;
    int failure; /* SQLite's code for the first failure since store_begin, else 0 */
    char error[STORE_ERROR_SIZE];
    bool writing;
    bool checked;
    bool keep_wal; /* one from an earlier process must not be checkpointed into a refused file */
    atomic_bool abandoned;
    uint64_t bytes;
    _Atomic int64_t last_job; /* the highest number given out, which each commit saves */
    int64_t saved_last_job;
    struct writer *writer; /* of a private store, else NULL */
};

/* The steps of opening a database. */
enum store_status store_explain(char *error, enum store_status status, const char *reason);
enum store_status store_recognise_file(int fd, char *error);
enum store_status store_lock_file(int fd, short type, char *error); /* F_WRLCK or F_RDLCK */
bool store_has_wal(const char *path);                               /* one that is not empty */
enum store_status store_status(struct store *store);

/* Creates, checks and upgrades the tables. Only `thorough` checks every page of a large file. */
void store_prepare(struct store *store, bool thorough);

/* Fails the store unless its tables are those of a known format. Returns that format. */
int64_t schema_check(struct store *store);

/* Brings a database of an earlier format, 0 if it is empty, up to date in one transaction. */
void schema_upgrade(struct store *store, int64_t format);

/* A connection that reads and writes the file, or one whose `failure` is set. NULL: no memory. */
struct store *store_connect(const char *path, const char *vfs);

/* The same for a throw-away file that nobody else uses, checked and upgraded. */
struct store *store_open_copy(const char *path);

/* All of a stored profile's pairs, on the heap. NULL when out of memory. */
struct store_pair *store_copy_pairs(struct store *store, const struct store_profile *profile);

void store_fail(struct store *store, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/*
 * The sql_ functions do nothing once the store has failed, and accept the NULL that sql_query then
 * returns. A statement is cached by the address of its text, which must be a literal.
 *
 * `types` has a letter for each argument: i for a 64-bit integer, d for a double, s for a string,
 * and k for a `const struct store_key *`, which fills two parameters.
 */
sqlite3_stmt *sql_query(struct store *store, const char *sql, const char *types, ...);

/* True while there is another row. */
bool sql_step(struct store *store, sqlite3_stmt *statement);

/* The first column of the first row, or 0. */
int64_t sql_integer(struct store *store, sqlite3_stmt *statement);

#define sql_run(store, ...) sql_integer(store, sql_query(store, __VA_ARGS__))

/* Runs several statements. */
void sql_script(struct store *store, const char *sql);

uint64_t sql_file_bytes(struct store *store);

/* Reads the columns of a row from left to right. */
struct columns {
    sqlite3_stmt *statement;
    int next;
};

int64_t column_integer(struct columns *columns);
double column_real(struct columns *columns);
const char *column_text(struct columns *columns); /* never NULL */
void column_key(struct columns *columns, struct store_key *key);

#endif
