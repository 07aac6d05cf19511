/* Bounds on a number. Unlike fmin and fmax, they take one instruction, and NaN for a gives b. */
#ifndef QREMAP_BASE_CLAMP_H
#define QREMAP_BASE_CLAMP_H

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

/* NaN gives `low`. */
static inline double clamp(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}

#endif
