/* What a private daemon's commit has done to a profile, and the bytes of a commit in a log. */
#ifndef QREMAP_STORE_RUNS_BATCH_H
#define QREMAP_STORE_RUNS_BATCH_H

#include "store/runs/files.h"

/*
 * A generation is the life of a profile's name between two resets, imports or deletions. It is
 * called after the batch that began it, and the first is "".
 */
enum { GENERATION_SIZE = sizeof(struct name) + 24 };

#define ANY_GENERATION "*" /* that of a daemon that could not read the database */

/* A batch is a list of these with one writer and number, and at most one for each profile. */
struct batch_change {
    struct name writer;
    uint64_t number; /* counts from 1 for each writer */
    enum store_change kind;
    char generation[GENERATION_SIZE]; /* that it learned in, or that it begins */
    struct store_profile before;      /* only its counts and memory matter */
    struct store_profile profile;     /* as the daemon holds it afterwards */
    struct qlearn_trace trace;        /* for STORE_LEARNED */
    struct store_pair *pairs;         /* for the other kinds: profile.pairs of them */
    struct store_job *jobs;
    struct batch_change *prev, *next;
};

/* A heap block with the batch's bytes, or NULL. */
char *batch_encode(struct batch_change *changes, size_t *size) __attribute__((nonnull));

enum batch_status { BATCH_WHOLE, BATCH_UNFINISHED, BATCH_DAMAGED, BATCH_FAILED /* see errno */ };

/* Adds the batch that starts at *bytes to a list, and moves past it. */
enum batch_status batch_decode(const char **bytes, const char *end, struct batch_change **changes);

/* Appends a copy to a list, and returns it. NULL when out of memory. */
struct batch_change *batch_add(struct batch_change **changes, const struct batch_change *change);
void batch_free(struct batch_change *changes);

#endif
