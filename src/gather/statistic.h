/* Times and loads, summarised over ranks. */
#ifndef QREMAP_GATHER_STATISTIC_H
#define QREMAP_GATHER_STATISTIC_H

#include "forecast/kinds.h"

/* One quantity over the ranks that know it. All zero if none does. */
struct statistic {
    double max;
    double sum;
    double ranks;
};

/* A rank's part. Either value may be unknown. */
static inline struct statistic statistic_of(double max, double mean)
{
    if (is_amount(max) && is_amount(mean))
        return (struct statistic){max, mean, 1};
    return (struct statistic){0};
}

static inline void statistic_add(struct statistic *into, const struct statistic *from)
{
    into->max = greater(into->max, from->max);
    into->sum += from->sum;
    into->ranks += from->ranks;
}

static inline double statistic_mean(const struct statistic *statistic)
{
    return statistic->ranks > 0 ? lesser(statistic->sum / statistic->ranks, statistic->max) : 0;
}

#endif
