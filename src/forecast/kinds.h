/* The kinds of work that a job counts, and what is an amount of work or time. */
#ifndef QREMAP_FORECAST_KINDS_H
#define QREMAP_FORECAST_KINDS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/clamp.h"

enum { FORECAST_KINDS = 8, FORECAST_NAME_SIZE = 64 };

/* Start it at zero. It holds no pointers. */
struct forecast_kinds {
    unsigned count;
    char names[FORECAST_KINDS][FORECAST_NAME_SIZE];
    double most[FORECAST_KINDS]; /* that a rank has room for, or 0 for no limit */
};

/* These two return NULL, or what is wrong, as in "must not repeat a name". */
const char *forecast_add_kind(struct forecast_kinds *kinds, const char *name, size_t length);

/* Reads "cells, particles". Either argument may be NULL. After a fault there are no kinds. */
const char *forecast_parse_kinds(struct forecast_kinds *kinds, const char *names,
                                 const double *most);

/* Between this and its inverse, no sum of products of loads and counts overflows. */
#define TINY_AMOUNT 1e-30

/* Larger times, loads and counts are garbage, and their sums could overflow. */
#define LARGEST_AMOUNT 1e100

/* These comparisons raise no floating-point exception on NaN, which the program may trap. */
static inline bool is_amount(double value)
{
    return isgreaterequal(value, 0) && islessequal(value, LARGEST_AMOUNT);
}

static inline double bounded(double amount)
{
    return is_amount(amount) && amount >= TINY_AMOUNT ? lesser(amount, 1 / TINY_AMOUNT) : 0;
}

#endif
