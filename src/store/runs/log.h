/*
 * A run appends its batches to its log, and a merge may take the log away at any moment. So nobody
 * needs to know whether a run is alive: a live one starts a new log.
 */
#ifndef QREMAP_STORE_RUNS_LOG_H
#define QREMAP_STORE_RUNS_LOG_H

#include <sys/types.h>

#include "store/runs/batch.h"

struct log {
    int fd; /* -1 at first */
    off_t size;
};

/* Once this returns true, a merge will find the bytes, perhaps twice. Else errno is set. */
bool log_append(struct log *log, const char *database, const char *run, const char *bytes,
                size_t size);

/* Takes every log away from its run, for the merge of this name. */
void logs_take(const char *database, const char *merge);

struct log_file {
    const char *name;
    char *bytes;
    bool damaged; /* what came before the damage still counts */
};

struct logs {
    struct listing listing;
    struct log_file *files;
    size_t file_count;
    struct run_batch *batches; /* by run and number */
    size_t batch_count;
    uint64_t bytes;
};

/*
 * Reads the logs that are taken, or all. With a version of the database that is opened after this,
 * they hold every change. False, with errno set, on failure. Free them either way.
 */
bool logs_read(struct logs *logs, const char *database, bool only_taken);
void logs_free(struct logs *logs);

#endif
