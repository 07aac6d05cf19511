/*
 * The SQLite database of profiles and finished jobs. Every call blocks. A `struct store` is one
 * connection, for one thread at a time.
 */
#ifndef QREMAP_STORE_STORE_H
#define QREMAP_STORE_STORE_H

#include <jansson.h>
#include <limits.h>
#include <stdatomic.h>

#include "advisor/advisor.h"

#define STORE_FORMAT 3

enum { STORE_NAME_SIZE = 256, STORE_ERROR_SIZE = 512, STORE_SERIES_POINTS = 256 };
enum { STORE_COSTS_SIZE = 2048, STORE_STATEMENTS = 128 /* more than the code has */ };

/* The history of each profile. */
enum { STORE_JOBS_KEPT = 100, STORE_SERIES_KEPT = 10 };

/* As an owner: every user. */
#define STORE_ANYONE INT64_C(-1)

/* As an encoding: a custom profile, whose states mean nothing to the advisor. */
#define STORE_CUSTOM 0

/* Connections */

enum store_status {
    STORE_OK,
    STORE_IN_USE,   /* another process has locked it */
    STORE_REFUSED,  /* foreign, newer or corrupt, and left untouched */
    STORE_CONFLICT, /* a profile that had to be new is not */
    STORE_FAILED,
};

/* It starts as zeros. A failure sticks until the next transaction begins. */
struct store {
    enum store_status failure;
    char error[STORE_ERROR_SIZE];
    const char *path;      /* of the user's database, absolute */
    char file[PATH_MAX];   /* the same, or a private store's scratch file */
    struct writer *writer; /* NULL unless it is private */
    uint64_t bytes;        /* as of the latest commit */
    atomic_bool abandoned; /* set this to make a store_check in another thread give up */

    /* For src/store alone */
    struct sqlite3 *db;
    const char *vfs;
    int lock; /* the descriptor with which store_open has locked the file, else 0 */
    const char *texts[STORE_STATEMENTS];
    struct sqlite3_stmt *statements[STORE_STATEMENTS];
    struct sqlite3_stmt *row; /* the query that stands at a row, or NULL */
    bool writing;
    bool checked;
    bool inherited_wal; /* from an earlier process: it must not go into a file that is refused */
    _Atomic int64_t last_job; /* the highest number given out, which each commit saves */
};

/* Tells the user of trouble that fails no call, at a level of syslog's. */
typedef void store_log_fn(int level, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool store_is_local(const char *path); /* on a file system that no other host shares */

/* Opening checks only a small database for corruption. Call this before the first write. */
void store_check(struct store *store);

/* A further connection for reading, to be closed before the writer. Safe in any thread. */
void store_open_reader(struct store *store, const struct store *writer);

/* Also after a failure, which it keeps. */
void store_close(struct store *store);

/*
 * The calls of "Reading" and "Writing" go between these two, and see or make one consistent state.
 * After a failure they do nothing, and store_end rolls back and returns false. A write that
 * store_end has confirmed survives a power cut.
 */
void store_begin_read(struct store *store);
void store_begin_write(struct store *store);
bool store_end(struct store *store);

/* What is stored */

struct store_key {
    int64_t owner;
    char name[STORE_NAME_SIZE];
};

/* All of a profile but its pairs. */
struct store_profile {
    struct store_key key;
    uint32_t encoding;
    struct qlearn_params params;
    struct qlearn_header header;
    double memory[ADVISOR_MEMORY];
    uint64_t pairs;
    uint64_t runs;
    double created;
    double used;
};

struct store_pair {
    size_t position; /* its index in the table */
    struct qlearn_record record;
};

struct pair_list {
    struct store_pair *items;
    size_t count;
};

/* What a transaction does to a profile. Logs hold these numbers. */
enum store_change {
    STORE_LEARNED,
    STORE_REPLACED, /* reset or imported */
    STORE_DELETED,
    STORE_ADDED, /* imported, unless the name is taken */
};

struct store_point {
    float time;
    float imbalance;
    float remaps;
};

struct store_job {
    int64_t id;
    struct store_key profile;
    char label[STORE_NAME_SIZE];
    char rule[RULE_NAME_SIZE]; /* as rule_name spells it */
    char setting[STORE_NAME_SIZE];
    char costs[STORE_COSTS_SIZE]; /* JSON text about the kinds that it counted, or "" */
    uint32_t ranks;
    bool vanished;
    bool basic_summary; /* from format 1: weighted_remaps, residual_time, imbalance_before and
                           imbalance_after are unknown, and 0 */
    double started;
    double ended;
    struct advisor_summary summary;
    uint64_t stride; /* steps a point; 0 without a series */
    size_t point_count;
    struct store_point points[STORE_SERIES_POINTS];
    struct store_job *prev, *next;
};

/* Frees the first of a list's jobs. */
void store_drop_job(struct store_job **jobs);

/* Copies in what a table says about itself. */
void store_profile_describe(struct store_profile *profile, const struct qlearn *table);

/* A table with a profile's parameters and header, and no pairs. NULL with a fault if not. */
struct qlearn *store_profile_table(const struct store_profile *profile, struct qlearn_fault *fault);

/* The pairs that have changed since the last call, on the heap. False when out of memory. */
bool store_take_changed(struct qlearn *table, struct pair_list *changed);

/* The advisor's memory by name. */
json_t *store_memory_to_json(const struct store_profile *profile);

/*
 * Completes a profile that was stored or exported with this memory, in which a missing name reads
 * as 0. One of an earlier encoding is brought up to date and keeps its counts, but its pairs mean
 * nothing any more: then `pairs` becomes 0 and the result is true.
 */
bool store_upgrade_profile(struct store_profile *profile, const json_t *memory);

/* Reading */

bool store_find_profile(struct store *store, const struct store_key *key,
                        struct store_profile *profile);

/* NULL if the store failed, or with fault->reason set if the stored values make no table. */
struct qlearn *store_load_table(struct store *store, const struct store_profile *profile,
                                struct qlearn_fault *fault);

/* For an export, these two read a profile of any encoding just as it is stored. */
json_t *store_read_memory(struct store *store, const struct store_key *key);
size_t store_read_pairs(struct store *store, const struct store_key *key, size_t first,
                        struct store_pair *pairs, size_t limit);

/* Up to `limit` profiles after a key, in key order. Returns how many. */
size_t store_list_profiles(struct store *store, int64_t owner, const struct store_key *after,
                           struct store_profile *profiles, size_t limit);

typedef void store_usage_fn(void *context, int64_t owner, uint64_t profiles, uint64_t pairs);
void store_list_usage(struct store *store, store_usage_fn *visit, void *context);

bool store_find_job(struct store *store, int64_t id, struct store_job *job);

/* Up to `limit` jobs below an id, newest first and without points. An empty name matches any. */
size_t store_list_jobs(struct store *store, const struct store_key *filter, int64_t below,
                       struct store_job *jobs, size_t limit);

/* A descriptor of a nameless database with what belongs to the owner, or -1. */
int store_backup(struct store *store, int64_t owner);

/* Writing. Pairs and jobs need their profile to be saved first. */

void store_save_profile(struct store *store, const struct store_profile *profile);
void store_save_pairs(struct store *store, const struct store_key *key,
                      const struct store_pair *pairs, size_t count);
void store_save_changed(struct store *store, const struct store_key *key, struct pair_list changed);
void store_clear_pairs(struct store *store, const struct store_key *key);
void store_delete_profile(struct store *store, const struct store_key *key);
void store_save_job(struct store *store, const struct store_job *job);

/* Drops the profile's oldest jobs, and the series of all but the newest. */
void store_trim_jobs(struct store *store, const struct store_key *key);

/* Drops the owner's oldest jobs until the rest fit in the room that their pairs leave. */
void store_trim_history(struct store *store, int64_t owner, uint64_t max_pairs);

#endif
