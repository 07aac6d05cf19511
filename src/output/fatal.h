/* For the command-line tools, which have nothing to save, so that an error ends them. */
#ifndef QREMAP_OUTPUT_FATAL_H
#define QREMAP_OUTPUT_FATAL_H

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

/* Prints the message as text_error does, and calls quick_exit, which flushes no stream. */
_Noreturn void fatal_with(int status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define fatal(...) fatal_with(EXIT_FAILURE, __VA_ARGS__)
#define fatal_usage(...) fatal_with(EXIT_USAGE, __VA_ARGS__)

static inline void *memory_check(void *block)
{
    if (!block)
        fatal("out of memory");
    return block;
}

static inline void *memory_allocate(size_t size)
{
    return memory_check(malloc(size));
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
