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
enum { TABLE_FIRST_ROWS = 4096, TABLE_SHARDS = 256, TABLE_BLOCK_PLACES = 4096 };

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
    struct row *rows;      /* the first TABLE_FIRST_ROWS */
    struct row **shards;   /* the rest, or NULL */
    struct place **blocks; /* of TABLE_BLOCK_PLACES each */
    uint32_t block_count;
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

static inline struct row *find_row(const struct row *rows, uint64_t state, unsigned hash)
{
    struct row *row;
    HASH_FIND_BYHASHVALUE(hh, rows, &state, sizeof state, hash, row);
    return row;
}

static inline struct row *table_row(const struct qlearn *table, uint64_t state)
{
    unsigned hash = table_hash(table, state);
    struct row *row = table->shards ? find_row(*table_shard(table, hash), state, hash) : NULL;
    return row ? row : find_row(table->rows, state, hash);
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

static inline struct place *table_place(const struct qlearn *table, size_t index)
{
    return &table->blocks[index / TABLE_BLOCK_PLACES][index % TABLE_BLOCK_PLACES];
}

static inline struct pair *table_pair_at(const struct qlearn *table, size_t index)
{
    return row_pair(table_place(table, index)->row, table_place(table, index)->action);
}

/* NULL for a pair that learned nothing during that epoch. The pair may be NULL. */
static inline const struct qlearn_estimate *pair_estimate(const struct pair *pair, uint64_t epoch)
{
    if (!pair)
        return NULL;
    if (pair->latest.epoch == epoch)
        return &pair->latest.estimate;
    return pair->saved && pair->saved->epoch == epoch ? &pair->saved->estimate : NULL;
}

static inline double table_reset_value(const struct qlearn *table, uint64_t state, uint32_t action)
{
    const struct qlearn_params *params = &table->params;
    return params->reset_function ? params->reset_function(state, action) : params->reset_value;
}

/* What the table now holds for the pair, which may be NULL. */
static inline struct qlearn_estimate table_estimate(const struct qlearn *table, uint64_t state,
                                                    uint32_t action, const struct pair *pair)
{
    const struct qlearn_estimate *learned = pair_estimate(pair, table->header.epoch);
    if (learned)
        return *learned;
    return (struct qlearn_estimate){.q = table_reset_value(table, state, action),
                                    .start_weight = 1};
}

static inline void table_mark_changed(struct qlearn *table, struct pair *pair)
{
    if (pair->changed)
        return;
    pair->changed = true;
    table_place(table, pair->index)->next_changed = table->first_changed;
    table->first_changed = pair->index;
    table->changed_count++;
}

/* The rare part of table_open, for a pair that is NULL or has learned nothing in this epoch. */
struct pair *qlearn_table_prepare(struct qlearn *table, uint64_t state, uint32_t action,
                                  struct pair *pair);

/* The pair, added if need be, with `latest` ready to be overwritten. NULL when out of memory. */
static inline struct pair *table_open(struct qlearn *table, uint64_t state, uint32_t action)
{
    struct pair *pair = table_pair(table, state, action);
    bool ready = pair && pair->latest.epoch == table->header.epoch;
    return ready ? pair : qlearn_table_prepare(table, state, action, pair);
}

/* Adds or replaces a pair. NULL when out of memory. */
struct pair *qlearn_table_put(struct qlearn *table, const struct qlearn_record *record);

/* Sets the header and the bound that follows from it. */
void qlearn_table_set_header(struct qlearn *table, struct qlearn_header header);

/* Sets the whole table to Q^f in O(1), by starting a new epoch. */
void qlearn_table_truncate(struct qlearn *table);

#define TRACED_RESTORE UINT64_MAX /* in place of a state */

/* Adds an update to the trace. False when out of memory. */
bool qlearn_table_trace(struct qlearn *table, const struct qlearn_transition *step);

/* Reads the update at word *at, and moves past it. False at the end. */
bool qlearn_table_read_trace(const struct qlearn_trace *trace, size_t *at,
                             struct qlearn_transition *step);

#endif
