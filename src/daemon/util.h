/* Small allocations and timers. */
#ifndef QREMAP_DAEMON_UTIL_H
#define QREMAP_DAEMON_UTIL_H

#include <event2/event.h>
#include <obstack.h>
#include <stdlib.h>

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

/* glibc's macro aligns a pointer by arithmetic on NULL, which clang's sanitizer reports. */
__attribute__((no_sanitize("pointer-overflow"))) static inline void *
arena_allocate(struct obstack *arena, size_t size)
{
    return obstack_alloc(arena, (int)size);
}

#define NEW(type) ((type *)must(calloc(1, sizeof(type))))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* With 0 the loop polls the others first, which it would not for an event that is made active. */
static inline void timer_start(struct event *timer, long milliseconds)
{
    evtimer_add(timer, (&(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000}));
}

#endif
