/* What one commit of a private daemon has changed, and its bytes in a log. */
#ifndef QREMAP_STORE_RUNS_BATCH_H
#define QREMAP_STORE_RUNS_BATCH_H

#include <stdio.h>

#include "store/runs/files.h"

/*
 * A generation is the life of a profile's name between two resets, imports or deletions. It is
 * called after the batch that began it, and the first is "".
 */
enum { GENERATION_SIZE = sizeof(struct name) + 24 };

#define ANY_GENERATION "*" /* that of a daemon that could not read the database */

struct batch_change {
    enum store_change kind;
    char generation[GENERATION_SIZE]; /* that it learned in, or that it begins */
    struct store_profile profile;     /* as the daemon holds it afterwards */

    /* STORE_LEARNED */
    struct store_profile before; /* only its runs and memory count */
    struct qlearn_trace trace;

    /* STORE_REPLACED and STORE_ADDED */
    struct store_pair *pairs; /* profile.pairs of them */

    struct store_job *jobs;
    size_t job_count;
};

struct batch {
    struct name writer;
    uint64_t number;      /* counts from 1 for each writer */
    uint64_t table_pairs; /* the size of the tables that a replay has to load */
    size_t change_count;

    const char *changes; /* their bytes */
    size_t size;
    bool format_2;
};

/* Fills in the pairs from a store that has the profile. False when out of memory. */
bool batch_read_pairs(struct batch_change *change, struct store *store);

/* A heap block with the batch's bytes, or NULL. The batch then points into it. */
char *batch_encode(struct batch *batch, struct batch_change *changes, size_t *size);

enum batch_status { BATCH_WHOLE, BATCH_UNFINISHED, BATCH_DAMAGED };

/* Reads the batch that starts at *bytes, and moves past it. */
enum batch_status batch_decode(const char **bytes, const char *end, struct batch *batch);

/* Takes a batch's first change away. Free it whatever the result; false when out of memory. */
bool batch_take_change(struct batch *batch, struct batch_change *change);
void batch_free_change(struct batch_change *change);

/* `array` is the address of a heap array's pointer. False when out of memory. */
bool array_append(void *array, size_t *count, const void *item, size_t size);

#endif
