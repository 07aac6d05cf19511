/* The two clocks, in seconds. */
#ifndef QREMAP_BASE_CLOCK_H
#define QREMAP_BASE_CLOCK_H

#include <time.h>

static inline double clock_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* For durations and deadlines. */
static inline double clock_now(void)
{
    return clock_seconds(CLOCK_MONOTONIC);
}

/* Since 1970, UTC. */
static inline double clock_date(void)
{
    return clock_seconds(CLOCK_REALTIME);
}

#endif
