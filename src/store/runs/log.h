/*
 * A private daemon appends its batches to its log, and a merge may take the log away at any moment.
 * So nobody needs to know whether a writer is alive: a live one starts a new log.
 */
#ifndef QREMAP_STORE_RUNS_LOG_H
#define QREMAP_STORE_RUNS_LOG_H

#include "store/runs/batch.h"

struct log {
    int fd; /* -1 at first */
    off_t size;
    struct path path;
};

/* These return false with errno set. */

/* Once this returns true, a merge will find the bytes, perhaps twice. */
bool log_append(struct log *log, const char *database, const char *writer, const char *bytes,
                size_t size);
void log_close(struct log *log);

bool logs_take(const char *database);

struct logs {
    struct listing files;
    bool *damaged; /* for each file; what came before the damage still counts */
    struct batch_change *changes;
};

/* Fails with ENOENT or ESTALE if a merge moved a log meanwhile. Free them either way. */
bool logs_read(struct logs *logs, const char *database, bool only_taken);
void logs_free(struct logs *logs);

#endif
