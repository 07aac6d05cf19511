/* Small statistics that the advisor's parts share. */
#ifndef QREMAP_ADVISOR_ESTIMATE_NUMBERS_H
#define QREMAP_ADVISOR_ESTIMATE_NUMBERS_H

#include <math.h>

#include "advisor/tuning.h"
#include "base/clamp.h"
#include "base/recent.h"

/* Every magnitude is kept between these, so that no sum overflows and no ratio is NaN. */
#define TINY 1e-15
#define HUGE_AMOUNT 1e15

static inline double positive(double value)
{
    return clamp(value, TINY, HUGE_AMOUNT);
}

/* Twice the mean fall from one value to the next: about one standard deviation, whatever rises. */
struct noise {
    double size, count;
};

static inline void noise_add(struct noise *noise, double fall)
{
    noise->count = lesser(noise->count + 1, SPAN);
    fall = clamp(fall, 0, OUTLIER * noise->size + SLIGHT / noise->count);
    noise->size += (2 * fall - noise->size) / (noise->count + 1);
}

#endif
