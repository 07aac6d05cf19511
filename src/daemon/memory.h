/*
 * Under a cap on its memory (RLIMIT_AS or RLIMIT_DATA) the daemon refuses new work while there is
 * still room for the small allocations that it cannot do without. Any thread.
 */
#ifndef QREMAP_DAEMON_MEMORY_H
#define QREMAP_DAEMON_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define MEMORY_IS_SHORT "the daemon is out of memory, or near its limit"

/* Large tables and long lines are refused first, so that ordinary jobs are still served. */
enum memory_use { MEMORY_BULK, MEMORY_ORDINARY };

/* Tunes malloc. Call it before any thread starts. */
void memory_prepare(void);

/* Whether that much may be allocated now. */
bool memory_available(size_t bytes, enum memory_use use);

/* The same for memory that is needed later: until its release, nothing else can have it. */
bool memory_reserve(size_t bytes, enum memory_use use);
void memory_release(size_t bytes);

/* A reservation that cannot be refused. */
void memory_commit(size_t bytes);

#endif
