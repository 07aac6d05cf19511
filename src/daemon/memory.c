/* Finds out whether there is room, and makes some if it can. */
#include "daemon/memory.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "daemon/cgroup.h"
#include "daemon/limits.h"
#include "daemon/util.h"

static const char shortage[] = "the daemon is out of memory, or near its cap";

static atomic_size_t reserved;
static _Atomic uint64_t cap = UINT64_MAX; /* as last seen */
static _Atomic uint64_t refusals;
static _Atomic double last_refusal;

static _Thread_local bool (*evictor)(void);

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

void memory_set_evictor(bool (*evict)(void))
{
    evictor = evict;
}

/* What this use must leave free of a reserve. */
static size_t spare(uint64_t reserve, enum memory_use use)
{
    return MIN(reserve, MEMORY_HEADROOM_BYTES) / (use == MEMORY_BULK ? 1 : 3);
}

static bool can_map(size_t bytes)
{
    void *probe = mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return probe != MAP_FAILED && munmap(probe, bytes) == 0;
}

/* mallinfo2 would need glibc 2.33. This counts too little past 4 GiB, which is safe. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* An evicted table leaves holes in the heap. They will do for another, but not for a long line. */
static bool fits_rlimit(size_t bytes, enum memory_use use)
{
    bytes += spare(cap / 3, use);
    if (can_map(bytes))
        return true;
    size_t holes = (unsigned)mallinfo().fordblks;
    if (holes < bytes && !can_map(bytes - holes))
        return false;
    void *volatile piece = malloc(spare(cap / 3, use) / 3);
    bool fits = piece != NULL;
    free(piece);
    return fits;
}

static size_t resident_bytes(void)
{
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    bool known = file && fscanf(file, "%*s %31s", pages) == 1;
    if (file)
        fclose(file);
    return known ? strtoul(pages, NULL, 10) * (size_t)getpagesize() : SIZE_MAX;
}

/* A small daemon needs little to spare, and may share its group with a job that fills it. */
static bool fits_cgroup(size_t bytes, enum memory_use use, uint64_t room)
{
    if (bytes + spare(cap / 3, use) <= room)
        return true;
    if (malloc_trim(0)) /* the group is charged for what malloc has free */
        room = cgroup_memory().room;
    uint64_t resident = resident_bytes();
    return bytes + spare(MIN(cap / 3, resident), use) <= room;
}

static bool has_room(size_t bytes, enum memory_use use)
{
    uint64_t rlimit = least_rlimit();
    struct cgroup_memory group = cgroup_memory();
    cap = MIN(rlimit, group.limit);
    bytes += reserved;
    return fits_cgroup(bytes, use, group.room) && (rlimit == UINT64_MAX || fits_rlimit(bytes, use));
}

static bool make_room(size_t bytes, enum memory_use use)
{
    while (!has_room(bytes + MEMORY_UNCHECKED_BYTES, use))
        if (bytes > cap || !evictor || !evictor())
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
    return pairs <= (cap - spare(cap / 3, MEMORY_BULK)) / 2 / PAIR_BYTES;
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
