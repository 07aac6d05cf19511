/* The processes among which a job's ranks are spread. */
#ifndef QREMAP_FORECAST_GROUP_H
#define QREMAP_FORECAST_GROUP_H

#include <stddef.h>

/* All zero for a process on its own. Both calls work in place, and give all processes the result.
 */
struct forecast_group {
    void (*sum)(const void *context, double *values, size_t count);
    void (*max)(const void *context, double *values, size_t count);
    const void *context;
    size_t first_rank; /* of this process */
};

/* `size` is that of a struct or array of doubles. */
static inline void group_sum(const struct forecast_group *group, void *values, size_t size)
{
    if (group->sum)
        group->sum(group->context, values, size / sizeof(double));
}

static inline void group_max(const struct forecast_group *group, void *values, size_t size)
{
    if (group->max)
        group->max(group->context, values, size / sizeof(double));
}

#endif
