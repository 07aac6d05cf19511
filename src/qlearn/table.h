/* The sparse table behind qlearn.h. Private to src/qlearn. */
#ifndef QREMAP_QLEARN_TABLE_H
#define QREMAP_QLEARN_TABLE_H

#include <limits.h>

#include "qlearn/qlearn.h"

/* Running out of memory must not end the process. */
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* With uthash's usual chains, walking them is half the cost of an update. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 6U
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#define HASH_INITIAL_NUM_BUCKETS_LOG2 8U
#define HASH_INITIAL_NUM_BUCKETS (1U << HASH_INITIAL_NUM_BUCKETS_LOG2)

/* Hash tables and arrays pause as they double, so a large table is made of many small ones. */
enum { TABLE_FIRST_ROWS = 4096, TABLE_SHARDS = 256, TABLE_SEGMENTS = 31 };

struct pair {
    uint32_t action;
    uint32_t index : 31; /* of its place */
    uint32_t changed : 1;
    uint64_t visits;
    struct qlearn_slot latest;
    struct qlearn_slot *saved; /* allocated once the pair outlives a truncation */
};

/* The visited pairs of one state, sorted by action. */
struct row {
    uint64_t state;
    struct pair *pairs;
    uint32_t count;
    UT_hash_handle hh;
};

/* Finds a pair by its index, although pairs move within their row. */
struct place {
    struct row *row;
    uint32_t action;
    uint32_t next_changed;
};

struct qlearn {
    struct qlearn_params params;
    struct qlearn_header header;
    double bound;
    struct row *rows;                       /* the first TABLE_FIRST_ROWS */
    struct row **shards;                    /* the rest, or NULL */
    struct place *segments[TABLE_SEGMENTS]; /* of 1, 2, 4, ... places, made as they are needed */
    uint32_t pair_count;
    uint32_t changed_count;
    uint32_t first_changed;
    bool tracing;
    struct qlearn_trace trace;
    size_t trace_capacity;
};

/* Salted with the address of the table, so that no client can plan collisions. */
static inline unsigned table_hash(const struct qlearn *table, uint64_t state)
{
    return (unsigned)random_bits(&(struct random){state ^ (uintptr_t)table});
}

static inline struct row **table_shard(const struct qlearn *table, unsigned hash)
{
    return &table->shards[hash / (UINT_MAX / TABLE_SHARDS + 1)]; /* buckets use the low bits */
}

static inline struct row *table_row(const struct qlearn *table, uint64_t state)
{
    unsigned hash = table_hash(table, state);
    struct row *row = NULL;
    if (table->shards)
        HASH_FIND_BYHASHVALUE(hh, *table_shard(table, hash), &state, sizeof state, hash, row);
    if (!row)
        HASH_FIND_BYHASHVALUE(hh, table->rows, &state, sizeof state, hash, row);
    return row;
}

/* Where the action is in the row, or where it belongs. */
static inline uint32_t row_position(const struct row *row, uint32_t action)
{
    if (action < row->count && row->pairs[action].action == action)
        return action;
    uint32_t low = 0;
    for (uint32_t high = row->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (row->pairs[middle].action < action)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* NULL for a pair never visited. The row may be NULL. */
static inline struct pair *row_pair(const struct row *row, uint32_t action)
{
    if (!row)
        return NULL;
    uint32_t position = row_position(row, action);
    bool found = position < row->count && row->pairs[position].action == action;
    return found ? &row->pairs[position] : NULL;
}

static inline struct pair *table_pair(const struct qlearn *table, uint64_t state, uint32_t action)
{
    return row_pair(table_row(table, state), action);
}

static inline unsigned table_segment(size_t index)
{
    return 63 - (unsigned)__builtin_clzll(index + 1);
}

static inline struct place *table_place(const struct qlearn *table, size_t index)
{
    unsigned segment = table_segment(index);
    return &table->segments[segment][index + 1 - ((size_t)1 << segment)];
}

static inline struct pair *table_pair_at(const struct qlearn *table, size_t index)
{
    const struct place *place = table_place(table, index);
    return row_pair(place->row, place->action);
}

/* For a pair that is not in the table yet. NULL when out of memory. */
struct pair *qlearn_table_add(struct qlearn *table, uint64_t state, uint32_t action);

/* After a change of sigma. */
void qlearn_table_set_bound(struct qlearn *table);

#define TRACED_RESTORE UINT64_MAX /* in place of a state */

/* Adds an update to the trace. False when out of memory. */
bool qlearn_table_trace(struct qlearn *table, const struct qlearn_transition *step);

/* Reads the update at word *at, and moves past it. False at the end. */
bool qlearn_table_read_trace(const struct qlearn_trace *trace, size_t *at,
                             struct qlearn_transition *step);

#endif
