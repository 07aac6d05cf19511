/* SVG charts: panels stacked over one x axis. Every field left zero has a sensible default. */
#ifndef QREMAP_OUTPUT_CHART_H
#define QREMAP_OUTPUT_CHART_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum chart_style {
    CHART_LINE,
    CHART_DASHED,
    CHART_DOTS,
    CHART_BARS,   /* from the bottom, in front of the panel's earlier bars */
    CHART_EVENTS, /* a tick along the panel's top at each x; y is not read */
};

enum chart_color {
    CHART_BLUE,
    CHART_ORANGE,
    CHART_GREEN,
    CHART_PINK,
    CHART_SKY,
    CHART_YELLOW,
    CHART_BLACK,
    CHART_GREY,
    CHART_COLORS
};

/* Of any length, bars aside. Points that are not finite, or not positive on a log axis, are left
 * out. */
struct chart_series {
    const char *label; /* NULL: not in the legend */
    enum chart_style style;
    enum chart_color color;
    const double *x; /* ascending; NULL: 1, 2, 3, ... */
    const double *y;
    size_t count;
};

struct chart_panel {
    const char *title;
    const char *y_title;
    double y_min, y_max; /* equal: fit the data. Points beyond them are drawn at the edge */
    unsigned height;     /* pixels */
    bool log_y;
    const struct chart_series *series;
    size_t series_count;
};

struct chart {
    const char *title;
    const char *x_title;
    bool log_x;
    bool whole_x; /* ticks at whole numbers only */
    const struct chart_panel *panels;
    size_t panel_count;
};

/* One <svg> element without ids or styles: a file of its own, or part of an HTML page. */
void chart_write(FILE *out, const struct chart *chart);

#endif
