/* Finds out whether there is room, and makes some if it can. */
#include "daemon/memory.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "daemon/cgroup.h"
#include "daemon/limits.h"
#include "daemon/util.h"

static const char shortage[] = "the daemon is out of memory, or near its cap";

static atomic_size_t reserved;
static _Atomic uint64_t cap = UINT64_MAX; /* as last seen */
static _Atomic uint64_t refusals;
static _Atomic double last_refusal;

static _Thread_local bool (*evictor)(void *context);
static _Thread_local void *evictor_context;

static uint64_t rlimit_on(int resource)
{
    struct rlimit limit;
    bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_set ? limit.rlim_cur : UINT64_MAX;
}

static uint64_t least_rlimit(void)
{
    uint64_t address_space = rlimit_on(RLIMIT_AS), data = rlimit_on(RLIMIT_DATA);
    return MIN(address_space, data);
}

void memory_prepare(void)
{
    mallopt(M_MXFAST, 0); /* or the event loop would merge all the pieces of a freed table */
    /* Each heap keeps freed memory of its own, which a thread on another heap cannot count on. */
    mallopt(M_ARENA_MAX, least_rlimit() == UINT64_MAX ? 2 : 1);
}

void memory_set_evictor(bool (*evict)(void *context), void *context)
{
    evictor = evict;
    evictor_context = context;
}

static uint64_t headroom(enum memory_use use)
{
    return MIN(cap / 3, MEMORY_HEADROOM_BYTES) / (use == MEMORY_BULK ? 1 : 3);
}

/* Too low past 4 GiB, which is safe. mallinfo2 would need glibc 2.33. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static size_t free_in_heap(void)
{
    return (unsigned)mallinfo().fordblks;
}

/* An rlimit is tested by allocating. An evicted table leaves holes, which will do for another. */
static bool can_allocate(size_t bytes, size_t in_one_piece)
{
    void *volatile piece = malloc(in_one_piece), *volatile rest = piece ? malloc(bytes) : NULL;
    bool fits = piece && (rest || free_in_heap() >= bytes);
    free(rest);
    free(piece);
    return fits;
}

static bool has_room(size_t bytes, enum memory_use use)
{
    uint64_t rlimit = least_rlimit();
    struct cgroup_memory group = cgroup_memory();
    cap = MIN(rlimit, group.limit);
    size_t wanted = bytes + reserved, spare = headroom(use);
    /* A cgroup charges for what malloc has free, until that is handed back. */
    if (wanted + spare > group.room && malloc_trim(0))
        group = cgroup_memory();
    return wanted + spare <= group.room && (rlimit == UINT64_MAX || can_allocate(wanted, spare));
}

static bool make_room(size_t bytes, enum memory_use use)
{
    while (!has_room(bytes + MEMORY_UNCHECKED_BYTES, use))
        if (bytes > cap || !evictor || !evictor(evictor_context))
            return false;
    return true;
}

bool memory_available(size_t bytes, enum memory_use use)
{
    static _Thread_local size_t unchecked[MEMORY_ORDINARY + 1];
    if (bytes <= unchecked[use]) {
        unchecked[use] -= bytes;
        return true;
    }
    bool available = make_room(bytes, use);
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

bool memory_allows_table(uint64_t pairs)
{
    return pairs <= (cap - headroom(MEMORY_BULK)) / 2 / PAIR_BYTES;
}

const char *memory_refuse(void)
{
    last_refusal = clock_now();
    refusals++;
    log_warning("refusing work: %s", shortage);
    return shortage;
}

struct memory_health memory_health(void)
{
    bool is_short = !make_room(PAIR_BYTES, MEMORY_BULK) ||
                    (refusals > 0 && clock_now() - last_refusal < UNHEALTHY_SECONDS);
    return (struct memory_health){is_short ? shortage : NULL, cap, refusals};
}
