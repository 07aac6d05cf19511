/*
 * Under a cap on its memory, from a cgroup or an rlimit, the daemon refuses new work while there is
 * still room for the small allocations that it cannot do without. Any thread.
 */
#ifndef QREMAP_DAEMON_MEMORY_H
#define QREMAP_DAEMON_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Large tables and long lines are refused first, so that ordinary jobs are still served. */
enum memory_use { MEMORY_BULK, MEMORY_ORDINARY };

/* Tunes malloc. Call it before any thread starts. */
void memory_prepare(void);

/* Before it refuses this thread, memory_available calls `evict` until that returns false. */
void memory_set_evictor(bool (*evict)(void));

/* Whether that much may be allocated now. */
bool memory_available(size_t bytes, enum memory_use use);

/* The same for memory that is needed later: until its release, nothing else can have it. */
bool memory_reserve(size_t bytes, enum memory_use use);
void memory_release(size_t bytes);

/* A reservation that cannot be refused. */
void memory_commit(size_t bytes);

/* Whether a table may grow to this size. It must leave as much again to others, while in use. */
bool memory_allows_table(uint64_t pairs);

/* Counts a refusal for lack of memory, and returns its message. */
const char *memory_refuse(void);

struct memory_health {
    const char *error; /* NULL unless work is being refused, or just was */
    uint64_t cap;      /* UINT64_MAX without one */
    uint64_t refusals;
};

struct memory_health memory_health(void);

#endif
