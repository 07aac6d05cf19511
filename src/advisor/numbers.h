/* Small statistics that the advisor's parts share. */
#ifndef QREMAP_ADVISOR_NUMBERS_H
#define QREMAP_ADVISOR_NUMBERS_H

#include <math.h>

#include "base/clamp.h"
#include "base/recent.h"

/* Every magnitude is kept between these, so that no sum overflows and no ratio is NaN. */
#define TINY 1e-15
#define HUGE_AMOUNT 1e15

static inline double positive(double value)
{
    return clamp(value, TINY, HUGE_AMOUNT);
}

#endif
