/* What the files of src/store share: the connection, and running SQL on it. */
#ifndef QREMAP_STORE_INTERNAL_H
#define QREMAP_STORE_INTERNAL_H

#include <sqlite3.h>

#include "store/runs/files.h"

#define STORE_APPLICATION_ID 0x71726d70 /* "qrmp" */

#define EXCLUSIVE_VFS "unix-excl"

/* The id of the profile whose key is bound to ?1 and ?2. */
#define PROFILE_ID "(SELECT id FROM profiles WHERE owner = ?1 AND name = ?2)"

void store_fail(struct store *store, enum store_status failure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails the store with errno unless `done`. Returns whether it is still sound. */
bool store_require(struct store *store, bool done);

void store_connect(struct store *store, const char *path, const char *vfs);

/* Locks the database or creates it, to be its only user. */
void store_open(struct store *store, const char *path);

/* Opens a throw-away file that nobody else uses. */
void store_open_copy(struct store *store, const char *path);

/* Refuses another program's file, and locks one of ours with F_WRLCK or F_RDLCK. */
void store_lock_file(struct store *store, int fd, short type);

/* Creates, checks and upgrades the tables. Only `thorough` checks every page of a large file. */
void store_prepare(struct store *store, bool thorough);

/* Fails the store unless its tables are those of a known format. Returns that format. */
int64_t schema_check(struct store *store);

/* Brings a database of an earlier format, 0 if it is empty, up to date in one transaction. */
void schema_upgrade(struct store *store, int64_t format);

/* A member of a struct. Lists of these say what the tables and the logs hold, and end with {0}. */
struct field {
    size_t offset, size;
    enum { FIELD_INTEGER, FIELD_REAL, FIELD_TEXT } type;
};

/* clang-format off */
#define FIELD_TYPE(x) _Generic(x, char *: FIELD_TEXT, double: FIELD_REAL, default: FIELD_INTEGER)
/* clang-format on */
#define MEMBER(whole, member) ((struct whole *)0)->member
#define FIELD(whole, member)                                                                       \
    offsetof(struct whole, member), sizeof MEMBER(whole, member), FIELD_TYPE(MEMBER(whole, member))

extern const struct field profile_fields[], pair_fields[], job_fields[];

/* For a member that is a number. A real one's bits count as an integer. */
int64_t field_get(const struct field *field, const void *whole);
void field_set(const struct field *field, void *whole, int64_t value);

/* A profile's memory as JSON text, on the heap or NULL. */
char *store_dump_memory(const struct store_profile *profile);

/* Steps through all profiles, from one that is all zeros. */
#define store_next_profile(store, profile)                                                         \
    store_list_profiles(store, STORE_ANYONE, &(profile)->key, profile, 1)

/* All of a stored profile's pairs, on the heap. */
struct store_pair *store_copy_pairs(struct store *store, const struct store_profile *profile);

/*
 * Ends the previous query and starts this one, whose text must be a literal. True if it has a row.
 * `types` has a letter for each argument: i for a 64-bit integer, s for a string, k for a key, b
 * for a blob and its size, and f for a list of fields and their struct.
 */
bool sql_query(struct store *store, const char *sql, const char *types, ...);
bool sql_next(struct store *store);

/* Fills in the fields from the row's first columns. Returns how many. */
int sql_read(struct store *store, const struct field *fields, void *whole);
const char *sql_text(struct store *store, int column); /* "" if there is none */

/* Ends a query. Returns the first column of its row, or 0. */
int64_t sql_finish(struct store *store);
#define sql_run(store, ...) (sql_query(store, __VA_ARGS__), sql_finish(store))

/* Runs several statements. */
void sql_script(struct store *store, const char *sql);

uint64_t sql_file_bytes(struct store *store);

#endif
