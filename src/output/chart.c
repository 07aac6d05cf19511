/* Lays out a chart and writes it as SVG, whose size does not grow with the series' lengths. */
#include "output/chart.h"

#include <math.h>
#include <string.h>

#include "output/axis.h"
#include "output/text.h"

/* Pixels. */
enum {
    WIDTH = 900,
    LEFT = 78,
    RIGHT = WIDTH - 24,
    TITLE_HEIGHT = 32,
    ROW_HEIGHT = 18,
    PANEL_HEIGHT = 220,
    PANEL_GAP = 10,
    FOOT_HEIGHT = 36,
    X_TICK_SPACING = 70,
    Y_TICK_SPACING = 26,
    CHARACTER_WIDTH = 7,
    SAMPLE_WIDTH = 20,
};

static const double BAR_WIDTH = 0.7; /* in units of x */
#define TICK_LABEL(value) text_format("%.7g", value).text

/* Okabe and Ito's colours, which colour-blind readers can tell apart, and two neutral ones. */
static const char *const COLORS[] = {
    [CHART_BLUE] = "#0072b2",  [CHART_ORANGE] = "#d55e00", [CHART_GREEN] = "#009e73",
    [CHART_PINK] = "#cc79a7",  [CHART_SKY] = "#56b4e9",    [CHART_YELLOW] = "#e69f00",
    [CHART_BLACK] = "#222222", [CHART_GREY] = "#999999",
};

static const struct {
    const char *stroke;
    const char *mark;   /* the path of each point, if they are not joined */
    const char *sample; /* its path in the legend */
} STYLES[] = {
    [CHART_LINE] = {"stroke-width='1.3'", "", "m0 -4h20"},
    [CHART_DASHED] = {"stroke-width='1.3' stroke-dasharray='5 3'", "", "m0 -4h20"},
    [CHART_DOTS] = {"stroke-width='6' stroke-linecap='round'", "v0.01", "m16 -4v0.01"},
    [CHART_BARS] = {"stroke-width='0'", "", "m20 1h-10v-10h10z"},
    [CHART_EVENTS] = {"stroke-width='1.3'", "v8", "m16 -8v8"},
};

struct plot {
    FILE *out;
    struct axis x, y;
};

struct point {
    double x, y;
};

static double x_at(const struct chart_series *series, size_t index)
{
    return series->x ? series->x[index] : (double)(index + 1);
}

/* NaN if it is left out. */
static struct point point_at(const struct plot *plot, const struct chart_series *series,
                             size_t index)
{
    bool event = series->style == CHART_EVENTS;
    if (!axis_shows(&plot->x, x_at(series, index)) ||
        !(event || axis_shows(&plot->y, series->y[index])))
        return (struct point){NAN, NAN};
    return (struct point){axis_pixel(&plot->x, x_at(series, index)),
                          event ? plot->y.to : axis_pixel(&plot->y, series->y[index])};
}

static void write_text(FILE *out, double x, double y, const char *attributes, const char *text)
{
    if (!text)
        return;
    fprintf(out, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
    text_print_markup(out, text);
    fputs("</text>\n", out);
}

/* Leaves the element open for its path data. */
static void begin_path(FILE *out, const struct chart_series *series)
{
    const char *color = COLORS[series->color];
    fprintf(out, "<path fill='%s' stroke='%s' stroke-linejoin='round' %s d='",
            series->style == CHART_BARS ? color : "none", color, STYLES[series->style].stroke);
}

/* Keeps the highest and the lowest point in each column of pixels, so that no spike is lost. */
static void trace_series(const struct plot *plot, const struct chart_series *series)
{
    const char *mark = STYLES[series->style].mark;
    char command = 'M';
    for (size_t i = 0; i < series->count;) {
        struct point top = point_at(plot, series, i++), bottom = top;
        if (isnan(top.x))
            continue;
        for (; i < series->count; i++) {
            struct point point = point_at(plot, series, i);
            if (floor(point.x) > floor(top.x))
                break;
            top = point.y < top.y ? point : top;
            bottom = point.y > bottom.y ? point : bottom;
        }
        struct point kept[] = {top.x < bottom.x ? top : bottom, top.x < bottom.x ? bottom : top};
        for (int k = 0; k < (top.y == bottom.y ? 1 : 2); k++) {
            fprintf(plot->out, "%c%.1f %.1f%s", command, kept[k].x, kept[k].y, mark);
            command = *mark ? 'M' : 'L';
        }
    }
}

static void trace_bars(const struct plot *plot, const struct chart_series *series)
{
    for (size_t i = 0; i < series->count; i++)
        if (axis_shows(&plot->y, series->y[i]))
            fprintf(plot->out, "M%.1f %.1fV%.1fH%.1fV%.1fz",
                    axis_pixel(&plot->x, x_at(series, i) - BAR_WIDTH / 2), plot->y.from,
                    axis_pixel(&plot->y, series->y[i]),
                    axis_pixel(&plot->x, x_at(series, i) + BAR_WIDTH / 2), plot->y.from);
}

static double text_width(const char *text)
{
    return text ? CHARACTER_WIDTH * ((double)strlen(text) + 2) : 0;
}

/* The title, then the legend, wrapped. Returns their height; without a stream, only measures. */
static double write_heading(FILE *out, const struct chart_panel *panel, double top)
{
    struct point at = {LEFT + 1.1 * text_width(panel->title), top + ROW_HEIGHT - 5};
    if (out)
        write_text(out, LEFT, at.y, "font-weight='bold'", panel->title);
    for (size_t i = 0; i < panel->series_count; i++) {
        if (!panel->series[i].label)
            continue;
        double width = SAMPLE_WIDTH + text_width(panel->series[i].label);
        if (at.x + width > WIDTH)
            at = (struct point){LEFT, at.y + ROW_HEIGHT};
        if (out) {
            begin_path(out, &panel->series[i]);
            fprintf(out, "M%.1f %.1f%s'/>\n", at.x, at.y, STYLES[panel->series[i].style].sample);
            write_text(out, at.x + SAMPLE_WIDTH + 5, at.y, "", panel->series[i].label);
        }
        at.x += width;
    }
    return at.y + 5 - top;
}

static double panel_height(const struct chart_panel *panel)
{
    return panel->height ? panel->height : PANEL_HEIGHT;
}

static struct axis fit_x(const struct chart *chart)
{
    struct axis axis = axis_make(chart->log_x, LEFT, RIGHT);
    axis.whole = chart->whole_x;
    for (size_t p = 0; p < chart->panel_count; p++) {
        const struct chart_panel *panel = &chart->panels[p];
        for (size_t s = 0; s < panel->series_count; s++) {
            const struct chart_series *series = &panel->series[s];
            double half_width = series->style == CHART_BARS ? BAR_WIDTH / 2 : 0;
            for (size_t i = 0; i < series->count; i++) {
                axis_cover(&axis, x_at(series, i) - half_width);
                axis_cover(&axis, x_at(series, i) + half_width);
            }
        }
    }
    axis_pad(&axis, 0.01);
    return axis;
}

static struct axis fit_y(const struct chart_panel *panel, double top)
{
    struct axis axis = axis_make(panel->log_y, top + panel_height(panel), top);
    if (panel->y_min != panel->y_max) {
        axis_cover(&axis, panel->y_min);
        axis_cover(&axis, panel->y_max);
        axis_pad(&axis, 0);
        return axis;
    }
    for (size_t s = 0; s < panel->series_count; s++) {
        const struct chart_series *series = &panel->series[s];
        if (series->style == CHART_BARS)
            axis_cover(&axis, 0);
        for (size_t i = 0; series->style != CHART_EVENTS && i < series->count; i++)
            axis_cover(&axis, series->y[i]);
    }
    axis_pad(&axis, 0.06);
    return axis;
}

static void write_grid(const struct plot *plot, bool label_x)
{
    double ticks[AXIS_MAX_TICKS];
    for (unsigned i = axis_ticks(&plot->y, Y_TICK_SPACING, ticks); i-- > 0;) {
        double y = axis_pixel(&plot->y, ticks[i]);
        fprintf(plot->out, "<path stroke='#e8e8e8' d='M%d %.1fH%d'/>\n", LEFT, y, RIGHT);
        write_text(plot->out, LEFT - 6, y + 4, "text-anchor='end'", TICK_LABEL(ticks[i]));
    }
    for (unsigned i = axis_ticks(&plot->x, X_TICK_SPACING, ticks); i-- > 0;) {
        double x = axis_pixel(&plot->x, ticks[i]);
        fprintf(plot->out, "<path stroke='#e8e8e8' d='M%.1f %.1fV%.1f'/>\n", x, plot->y.from,
                plot->y.to);
        if (label_x)
            write_text(plot->out, x, plot->y.from + 16, "text-anchor='middle'",
                       TICK_LABEL(ticks[i]));
    }
    fprintf(plot->out, "<path fill='none' stroke='#bbb' d='M%d %.1fH%dV%.1fH%dz'/>\n", LEFT,
            plot->y.from, RIGHT, plot->y.to, LEFT);
}

static void write_panel(const struct plot *plot, const struct chart_panel *panel, bool last)
{
    write_grid(plot, last);
    write_text(plot->out, -(plot->y.from + plot->y.to) / 2, 16,
               "text-anchor='middle' transform='rotate(-90)'", panel->y_title);
    for (size_t i = 0; i < panel->series_count; i++) {
        begin_path(plot->out, &panel->series[i]);
        if (panel->series[i].style == CHART_BARS)
            trace_bars(plot, &panel->series[i]);
        else
            trace_series(plot, &panel->series[i]);
        fputs("'/>\n", plot->out);
    }
}

void chart_write(FILE *out, const struct chart *chart)
{
    double top = chart->title ? TITLE_HEIGHT : PANEL_GAP;
    double height = top + FOOT_HEIGHT;
    for (size_t i = 0; i < chart->panel_count; i++)
        height +=
            write_heading(NULL, &chart->panels[i], 0) + panel_height(&chart->panels[i]) + PANEL_GAP;

    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%d' height='%.0f' "
            "viewBox='0 0 %d %.0f' font-family='sans-serif' font-size='12' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, height, WIDTH, height);
    write_text(out, LEFT, 20, "font-size='15' font-weight='bold'", chart->title);
    struct plot plot = {.out = out, .x = fit_x(chart)};
    for (size_t i = 0; i < chart->panel_count; i++) {
        const struct chart_panel *panel = &chart->panels[i];
        plot.y = fit_y(panel, top + write_heading(out, panel, top));
        write_panel(&plot, panel, i + 1 == chart->panel_count);
        top = plot.y.from + PANEL_GAP;
    }
    write_text(out, (LEFT + RIGHT) / 2.0, height - 10, "text-anchor='middle'", chart->x_title);
    fputs("</svg>\n", out);
}
