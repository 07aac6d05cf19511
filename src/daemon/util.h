/* Small allocations and timers. */
#ifndef QREMAP_DAEMON_UTIL_H
#define QREMAP_DAEMON_UTIL_H

#include <stddef.h>
#include <stdlib.h>
#include <sys/time.h>

#include "base/clock.h"
#include "daemon/log.h"

/* Without a few bytes nothing can go on. memory.h keeps room for them. */
static inline void *must(void *allocated)
{
    if (!allocated) {
        log_error("out of memory");
        abort();
    }
    return allocated;
}

#define NEW(type) ((type *)must(calloc(1, sizeof(type))))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Makes room for one more item in an array of `count`, by doubling. */
static inline void *grow_array(void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    return must(reallocarray(items, count ? 2 * count : 1, size));
}

static inline struct timeval milliseconds(long count)
{
    return (struct timeval){count / 1000, count % 1000 * 1000};
}

#endif
