/* What one commit of a run has changed, and its bytes in a log. */
#ifndef QREMAP_STORE_RUNS_BATCH_H
#define QREMAP_STORE_RUNS_BATCH_H

#include <stdio.h>

#include "store/runs/files.h"

/*
 * A generation is the life of a profile's name between two resets, imports or deletions. It is
 * called after the batch that began it, and the first is "".
 */
enum { GENERATION_SIZE = RUN_NAME_SIZE + 24 };

#define ANY_GENERATION "*" /* that of a run that could not read the database */

enum change_kind { CHANGE_LEARNED, CHANGE_REPLACED, CHANGE_DELETED };

struct run_change {
    enum change_kind kind;
    char generation[GENERATION_SIZE]; /* that it learned in, or that it begins */
    struct store_profile profile;     /* as the run holds it afterwards */

    /* CHANGE_LEARNED */
    struct store_profile before; /* only its runs and memory count */
    struct qlearn_trace trace;

    /* CHANGE_REPLACED */
    struct store_pair *pairs; /* profile.pairs of them */

    struct store_job *jobs;
    size_t job_count;
};

struct run_batch {
    char run[RUN_NAME_SIZE];
    uint64_t number;      /* counts from 1 in each run */
    uint64_t table_pairs; /* the size of the tables that a replay has to load */
    size_t change_count;

    const char *changes; /* their bytes */
    size_t size;
    bool format_2;
};

/* A heap block with the batch's bytes, or NULL. Changes nothing that it is given. */
char *batch_encode(struct run_batch *batch, struct run_change *changes, size_t *size);

enum batch_status { BATCH_WHOLE, BATCH_UNFINISHED, BATCH_DAMAGED };

/* Reads the batch that starts at *bytes, and moves past it. */
enum batch_status batch_decode(const char **bytes, const char *end, struct run_batch *batch);

/* Takes a batch's first change away. Free it whatever the result; false when out of memory. */
bool batch_take_change(struct run_batch *batch, struct run_change *change);
void batch_free_change(struct run_change *change);

#endif
