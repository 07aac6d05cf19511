/* Allocation that cannot fail. */
#ifndef QREMAP_SIM_MEMORY_H
#define QREMAP_SIM_MEMORY_H

#include "output/fatal.h"

/* Makes room for at least `count` items, and at least one. */
static inline void *memory_reserve(void *items, size_t count, size_t *room, size_t size)
{
    if (items && count <= *room)
        return items;
    *room = 2 * count + 16;
    return memory_check(reallocarray(items, *room, size));
}

#endif
