/* Small statistics that the advisor's parts share. */
#ifndef QREMAP_ADVISOR_NUMBERS_H
#define QREMAP_ADVISOR_NUMBERS_H

#include <math.h>

#include "base/clamp.h"

/* Every magnitude is kept between these, so that no sum overflows and no ratio is NaN. */
#define TINY 1e-15
#define HUGE_AMOUNT 1e15

static inline double positive(double value)
{
    return clamp(value, TINY, HUGE_AMOUNT);
}

/* The latest three values of a series. */
struct recent {
    double values[3];
    unsigned count;
};

static inline void recent_add(struct recent *recent, double value)
{
    recent->values[2] = recent->values[1];
    recent->values[1] = recent->values[0];
    recent->values[0] = value;
    recent->count += recent->count < 3;
}

/* One wild value changes nothing. Of two values it is the lower, and of none 0. */
static inline double recent_median(const struct recent *recent)
{
    const double *value = recent->values;
    if (recent->count < 2)
        return value[0];
    double low = lesser(value[0], value[1]);
    return recent->count == 2 ? low : clamp(value[2], low, greater(value[0], value[1]));
}

#endif
