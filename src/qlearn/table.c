/* The table's memory and epochs: adding pairs and truncating. */
#include "qlearn/table.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PAIRS INT32_MAX

struct qlearn *qlearn_create(const struct qlearn_params *params)
{
    assert(!qlearn_check_params(params).reason);
    struct qlearn *table = calloc(1, sizeof *table);
    if (!table)
        return NULL;
    table->params = *params;
    qlearn_table_set_header(table, (struct qlearn_header){.epoch = 1, .saved_epoch = 1});
    return table;
}

static void destroy_rows(struct row *rows)
{
    struct row *row = rows;
    HASH_CLEAR(hh, rows);
    while (row) {
        struct row *next = row->hh.next;
        for (uint32_t i = 0; i < row->count; i++)
            free(row->pairs[i].saved);
        free(row->pairs);
        free(row);
        row = next;
    }
}

void qlearn_destroy(struct qlearn *table)
{
    if (!table)
        return;
    destroy_rows(table->rows);
    for (unsigned shard = 0; table->shards && shard < TABLE_SHARDS; shard++)
        destroy_rows(table->shards[shard]);
    free(table->shards);
    for (uint32_t block = 0; block < table->block_count; block++)
        free(table->blocks[block]);
    free(table->blocks);
    free(table->trace.words);
    free(table);
}

const struct qlearn_params *qlearn_params(const struct qlearn *table)
{
    return &table->params;
}

struct qlearn_header qlearn_header(const struct qlearn *table)
{
    return table->header;
}

double qlearn_bound(const struct qlearn *table)
{
    return table->bound;
}

size_t qlearn_pair_count(const struct qlearn *table)
{
    return table->pair_count;
}

/* Makes room for one more item in an array whose capacity is its count rounded up to 2^n. */
static void *grow(void *items, uint32_t count, size_t item_size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? reallocarray(items, count ? 2 * (size_t)count : 1, item_size) : items;
}

static struct row *add_row(struct qlearn *table, uint64_t state)
{
    if (!table->shards && HASH_COUNT(table->rows) == TABLE_FIRST_ROWS &&
        !(table->shards = calloc(TABLE_SHARDS, sizeof(struct row *))))
        return NULL;
    struct row *row = calloc(1, sizeof *row);
    if (!row)
        return NULL;
    row->state = state;
    unsigned hash = table_hash(table, state);
    struct row **rows = table->shards ? table_shard(table, hash) : &table->rows;
    HASH_ADD_BYHASHVALUE(hh, *rows, state, sizeof state, hash, row);
    if (row->hh.tbl)
        return row;
    free(row);
    return NULL;
}

static bool reserve_place(struct qlearn *table)
{
    uint32_t block = table->pair_count / TABLE_BLOCK_PLACES;
    if (block == table->block_count) {
        struct place **blocks = grow(table->blocks, block, sizeof(struct place *));
        if (!blocks)
            return false;
        table->blocks = blocks;
        blocks[table->block_count++] = NULL;
    }
    struct place *places =
        grow(table->blocks[block], table->pair_count % TABLE_BLOCK_PLACES, sizeof *places);
    if (places)
        table->blocks[block] = places;
    return places;
}

static struct pair *add_pair(struct qlearn *table, uint64_t state, uint32_t action)
{
    if (table->pair_count == MAX_PAIRS || !reserve_place(table))
        return NULL;
    struct row *row = table_row(table, state);
    if (!row)
        row = add_row(table, state);
    struct pair *pairs = row ? grow(row->pairs, row->count, sizeof *pairs) : NULL;
    if (!pairs)
        return NULL;
    row->pairs = pairs;

    uint32_t position = row_position(row, action);
    memmove(&pairs[position + 1], &pairs[position], (row->count++ - position) * sizeof *pairs);
    pairs[position] = (struct pair){.action = action, .index = table->pair_count};
    *table_place(table, table->pair_count++) = (struct place){.row = row, .action = action};
    return &pairs[position];
}

struct pair *qlearn_table_put(struct qlearn *table, const struct qlearn_record *record)
{
    struct qlearn_slot *saved = NULL;
    if (record->saved.epoch) {
        if (!(saved = malloc(sizeof *saved)))
            return NULL;
        *saved = record->saved;
    }
    struct pair *pair = table_pair(table, record->state, (uint32_t)record->action);
    if (!pair && !(pair = add_pair(table, record->state, (uint32_t)record->action))) {
        free(saved);
        return NULL;
    }
    free(pair->saved);
    pair->visits = record->visits;
    pair->latest = record->latest;
    pair->saved = saved;
    return pair;
}

/* Frees pair->latest for the current epoch, and keeps what a restore would need. */
static bool open_slot(const struct qlearn *table, struct pair *pair)
{
    if (qlearn_can_restore(table) && pair->latest.epoch == table->header.saved_epoch) {
        if (!pair->saved && !(pair->saved = malloc(sizeof *pair->saved)))
            return false;
        *pair->saved = pair->latest;
    } else if (pair->saved && pair->saved->epoch == table->header.epoch) {
        pair->latest = *pair->saved; /* restored */
        free(pair->saved);
        pair->saved = NULL;
    }
    return true;
}

struct pair *qlearn_table_prepare(struct qlearn *table, uint64_t state, uint32_t action,
                                  struct pair *pair)
{
    if (!pair)
        return add_pair(table, state, action);
    return open_slot(table, pair) ? pair : NULL;
}

void qlearn_table_set_header(struct qlearn *table, struct qlearn_header header)
{
    const struct qlearn_bound *bound = &table->params.bound;
    table->header = header;
    table->bound = fmin(bound->initial * pow(bound->growth, (double)header.sigma), DBL_MAX);
}

void qlearn_table_truncate(struct qlearn *table)
{
    struct qlearn_header header = table->header;
    header.sigma++;
    header.saved_epoch = header.epoch;
    header.epoch = header.sigma + 1;
    qlearn_table_set_header(table, header);
}

bool qlearn_can_restore(const struct qlearn *table)
{
    return table->header.saved_epoch != table->header.epoch;
}
