/* The range of loads and counts, within which no sum of their products overflows. */
#ifndef QREMAP_FORECAST_AMOUNTS_H
#define QREMAP_FORECAST_AMOUNTS_H

#include <math.h>
#include <stdbool.h>

#include "base/clamp.h"

#define TINY_AMOUNT 1e-30

/* Raises no floating-point exception, which a program may trap. */
static inline bool is_countable(double amount)
{
    return isfinite(amount) && amount >= 0;
}

static inline double bounded(double amount)
{
    return is_countable(amount) && amount >= TINY_AMOUNT ? lesser(amount, 1 / TINY_AMOUNT) : 0;
}

#endif
