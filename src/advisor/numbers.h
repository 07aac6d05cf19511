/* Small statistics that the advisor's parts share. */
#ifndef QREMAP_ADVISOR_NUMBERS_H
#define QREMAP_ADVISOR_NUMBERS_H

#include <math.h>

/* Durations are kept between these, in seconds, so that no sum overflows and no ratio is NaN. */
#define SHORTEST_DURATION 1e-15
#define LONGEST_DURATION 1e15

static inline double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

static inline double as_duration(double seconds)
{
    return clamp(seconds, SHORTEST_DURATION, LONGEST_DURATION);
}

/* Of a new value and the two before it: one wild value changes nothing, two in a row do. */
static inline double running_median(double before[2], double value)
{
    double median = clamp(value, fmin(before[0], before[1]), fmax(before[0], before[1]));
    before[1] = before[0];
    before[0] = value;
    return median;
}

#endif
