/* Turns jobs into the series of charts. */
#include "ctl/page/charts.h"

#include <math.h>
#include <sys/param.h>

#include "ctl/ctl.h"
#include "ctl/member.h"
#include "output/chart.h"

static void write_chart(FILE *out, const char *x_title, const char *y_title,
                        const struct chart_series *series, size_t count)
{
    struct chart_panel panel = {.y_title = y_title, .series = series, .series_count = count};
    chart_write(out, &(struct chart){
                         .x_title = x_title, .whole_x = true, .panels = &panel, .panel_count = 1});
}

static double series_value(const json_t *series, const char *key, size_t index)
{
    return json_number_value(json_array_get(json_object_get(series, key), index));
}

struct step_points {
    double step[CTL_CHART_POINTS], time[CTL_CHART_POINTS], balanced[CTL_CHART_POINTS];
    double remap[CTL_CHART_POINTS];
    size_t count, remap_count;
};

static void read_series(struct step_points *points, const json_t *job)
{
    const json_t *series = json_object_get(job, "series");
    size_t count = json_array_size(json_object_get(series, "time"));
    for (size_t i = 0; i < count && i < CTL_CHART_POINTS; i++, points->count++) {
        points->step[i] =
            fmin((double)(i + 1) * member_number(series, "stride"), member_number(job, "steps"));
        points->time[i] = series_value(series, "time", i);
        points->balanced[i] = points->time[i] - series_value(series, "imbalance", i);
        if (series_value(series, "remaps", i) > 0)
            points->remap[points->remap_count++] = points->step[i];
    }
}

void charts_write_steps(FILE *out, const json_t *job)
{
    struct step_points points = {0};
    read_series(&points, job);
    const struct chart_series series[] = {
        {"step time", CHART_LINE, CHART_BLUE, points.step, points.time, points.count},
        {"if it were balanced", CHART_LINE, CHART_GREY, points.step, points.balanced, points.count},
        {"remap", CHART_EVENTS, CHART_ORANGE, points.remap, NULL, points.remap_count},
    };
    write_chart(out, "step", "seconds", series, COUNT(series));
}

void charts_write_run_times(FILE *out, const json_t *comparison)
{
    enum { METHODS = CHART_GREY }; /* one for each colour */
    const json_t *methods = json_object_get(comparison, "methods");
    double place[METHODS][CTL_CHART_POINTS], time[METHODS][CTL_CHART_POINTS];
    struct chart_series series[METHODS];
    size_t count = 0;
    for (; count < json_array_size(methods) && count < METHODS; count++) {
        const json_t *method = json_array_get(methods, count);
        const json_t *runs = json_object_get(method, "jobs");
        size_t points = MIN(json_array_size(runs), CTL_CHART_POINTS);
        for (size_t i = 0; i < points; i++) {
            const json_t *run = json_array_get(runs, points - 1 - i);
            place[count][i] = member_number(run, "place");
            time[count][i] = member_number(run, "run_time");
        }
        series[count] = (struct chart_series){member_text(method, "method"),
                                              CHART_DOTS,
                                              CHART_AUTO,
                                              place[count],
                                              time[count],
                                              points};
    }
    write_chart(out, "run, oldest first", "run time in seconds", series, count);
}

void charts_write_losses(FILE *out, const json_t *jobs)
{
    double imbalance[CTL_CHART_POINTS];
    double remapping[CTL_CHART_POINTS];
    size_t count = MIN(json_array_size(jobs), CTL_CHART_POINTS);
    for (size_t i = 0; i < count; i++) {
        const json_t *job = json_array_get(jobs, count - 1 - i);
        double total = member_number(job, "run_time");
        imbalance[i] = total > 0 ? 100 * member_number(job, "imbalance_time") / total : 0;
        remapping[i] = total > 0 ? 100 * member_number(job, "remap_time") / total : 0;
    }
    const struct chart_series series[] = {
        {"imbalance", CHART_BARS, CHART_BLUE, NULL, imbalance, count},
        {"remapping", CHART_BARS, CHART_ORANGE, NULL, remapping, count},
    };
    write_chart(out, "run, oldest first", "% of the run's time", series, COUNT(series));
}
