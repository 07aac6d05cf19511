/* The table's memory. */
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
    table->header = (struct qlearn_header){.epoch = 1, .saved_epoch = 1};
    table->bound = params->bound.initial;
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
    for (unsigned segment = 0; segment < TABLE_SEGMENTS; segment++)
        free(table->segments[segment]);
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

struct pair *qlearn_table_add(struct qlearn *table, uint64_t state, uint32_t action)
{
    if (table->pair_count == MAX_PAIRS)
        return NULL;
    unsigned segment = table_segment(table->pair_count);
    if (!table->segments[segment] &&
        !(table->segments[segment] = malloc(sizeof(struct place) << segment)))
        return NULL;
    struct row *row = table_row(table, state);
    if (!row && !(row = add_row(table, state)))
        return NULL;
    struct pair *pairs = row->pairs;
    bool full = (row->count & (row->count - 1)) == 0; /* its room is a power of two */
    if (full &&
        !(pairs = reallocarray(pairs, row->count ? 2 * (size_t)row->count : 1, sizeof *pairs)))
        return NULL;
    row->pairs = pairs;

    uint32_t position = row_position(row, action);
    memmove(&pairs[position + 1], &pairs[position], (row->count++ - position) * sizeof *pairs);
    pairs[position] = (struct pair){.action = action, .index = table->pair_count};
    *table_place(table, table->pair_count++) = (struct place){.row = row, .action = action};
    return &pairs[position];
}

void qlearn_table_set_bound(struct qlearn *table)
{
    const struct qlearn_bound *bound = &table->params.bound;
    table->bound = fmin(bound->initial * pow(bound->growth, (double)table->header.sigma), DBL_MAX);
}
