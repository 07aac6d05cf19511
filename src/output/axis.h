/* A chart's axis: maps values to pixels and chooses round values for ticks. */
#ifndef QREMAP_OUTPUT_AXIS_H
#define QREMAP_OUTPUT_AXIS_H

#include <stdbool.h>

enum { AXIS_MAX_TICKS = 32 };

struct axis {
    bool log;
    bool whole;       /* ticks at whole numbers only */
    double low, high; /* logarithms on a log axis */
    double from, to;  /* their pixels */
};

/* An axis that covers no value yet. */
struct axis axis_make(bool log, double from, double to);

bool axis_shows(const struct axis *axis, double value);
void axis_cover(struct axis *axis, double value);

/* After the last axis_cover: adds this share of the range at each end, and never leaves it empty.
 */
void axis_pad(struct axis *axis, double share);

/* Values beyond the range land on its ends. */
double axis_pixel(const struct axis *axis, double value);

/* Returns how many ticks there are. They stand about `spacing` pixels apart. */
unsigned axis_ticks(const struct axis *axis, double spacing, double ticks[AXIS_MAX_TICKS]);

#endif
