/* The latest three values of a series, and their median. */
#ifndef QREMAP_BASE_RECENT_H
#define QREMAP_BASE_RECENT_H

#include "base/clamp.h"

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
