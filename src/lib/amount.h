/* Tells times and loads from garbage. */
#ifndef QREMAP_LIB_AMOUNT_H
#define QREMAP_LIB_AMOUNT_H

#include <math.h>
#include <stdbool.h>

#include "lib/limits.h"

/* These comparisons raise no floating-point exception on NaN, which the application may trap. */
static inline bool is_amount(double value)
{
    return isgreaterequal(value, 0) && islessequal(value, LARGEST_AMOUNT);
}

#endif
