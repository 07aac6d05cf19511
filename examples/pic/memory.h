/* Allocation that ends the program on failure. */
#ifndef PIC_MEMORY_H
#define PIC_MEMORY_H

#include <stdio.h>
#include <stdlib.h>

static inline void *resize(void *memory, size_t count, size_t size)
{
    void *resized = realloc(memory, (count > 0 ? count : 1) * size);
    if (!resized) {
        fputs("pic: out of memory\n", stderr);
        abort();
    }
    return resized;
}

#endif
