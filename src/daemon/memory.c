/* Finds out whether there is room by allocating it, which also counts what malloc has free. */
#include "daemon/memory.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "daemon/limits.h"

static atomic_size_t reserved;

static rlim_t cap_on(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static rlim_t memory_cap(void)
{
    rlim_t address_space = cap_on(RLIMIT_AS), data = cap_on(RLIMIT_DATA);
    return MIN(address_space, data);
}

void memory_prepare(void)
{
#ifdef __GLIBC__
    mallopt(M_MXFAST, 0); /* or the event loop would merge all the pieces of a freed table */
    /* Each heap keeps freed memory of its own, which a thread on another heap cannot count on. */
    mallopt(M_ARENA_MAX, memory_cap() == RLIM_INFINITY ? 2 : 1);
#endif
}

static bool has_room(size_t bytes, enum memory_use use)
{
    rlim_t cap = memory_cap();
    if (cap == RLIM_INFINITY)
        return true;
    size_t headroom = MIN(cap / 3, MEMORY_HEADROOM_BYTES) / (use == MEMORY_BULK ? 1 : 3);
    void *volatile trial = malloc(bytes + reserved + headroom);
    bool fits = trial != NULL;
    free(trial);
    return fits;
}

bool memory_available(size_t bytes, enum memory_use use)
{
    static _Thread_local size_t unchecked[MEMORY_ORDINARY + 1];
    if (bytes <= unchecked[use]) {
        unchecked[use] -= bytes;
        return true;
    }
    bool available = has_room(bytes + MEMORY_UNCHECKED_BYTES, use);
    unchecked[use] = available ? MEMORY_UNCHECKED_BYTES : 0;
    return available;
}

bool memory_reserve(size_t bytes, enum memory_use use)
{
    bool available = memory_available(bytes, use);
    if (available)
        memory_commit(bytes);
    return available;
}

void memory_commit(size_t bytes)
{
    reserved += bytes;
}

void memory_release(size_t bytes)
{
    reserved -= bytes;
}
