/* Allocation that cannot fail. */
#ifndef QREMAP_SIM_MEMORY_H
#define QREMAP_SIM_MEMORY_H

#include "sim/fatal.h"

static inline void *memory_check(void *block)
{
    if (!block)
        fatal("out of memory");
    return block;
}

/* Zeroed. */
static inline void *memory_array(size_t count, size_t size)
{
    return memory_check(calloc(count ? count : 1, size));
}

/* Makes room for at least `count` items, and at least one. */
static inline void *memory_reserve(void *items, size_t count, size_t *room, size_t size)
{
    if (items && count <= *room)
        return items;
    *room = 2 * count + 16;
    return memory_check(reallocarray(items, *room, size));
}

#endif
