/* Times the steps that make up one report, and adds up their loads. */
#ifndef QREMAP_LIB_WINDOW_H
#define QREMAP_LIB_WINDOW_H

#include <math.h>
#include <qremap/qremap.h>
#include <stdbool.h>

#include "lib/limits.h"

struct window {
    int length; /* steps in a report */
    int steps;
    double start;
    double step_start;
    double max_load; /* sums, or QREMAP_NO_LOAD once a step had none */
    double mean_load;
};

/* These comparisons raise no floating-point exception on NaN, which the application may trap. */
static inline bool is_amount(double value)
{
    return isgreaterequal(value, 0) && islessequal(value, LARGEST_AMOUNT);
}

static inline void window_restart(struct window *window, double now)
{
    *window = (struct window){.length = window->length, .start = now, .step_start = now};
}

static inline double window_sum(double sum, double load)
{
    return is_amount(sum) && is_amount(load) ? sum + load : QREMAP_NO_LOAD;
}

/* Whether a report is due. */
static inline bool window_add(struct window *window, double now, double max_load, double mean_load)
{
    window->step_start = now;
    window->max_load = window_sum(window->max_load, max_load);
    window->mean_load = window_sum(window->mean_load, mean_load);
    return ++window->steps >= window->length;
}

#endif
