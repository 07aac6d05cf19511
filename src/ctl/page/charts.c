/* Turns jobs into the series of charts. */
#include "ctl/page/charts.h"

#include <math.h>
#include <sys/param.h>

#include "ctl/ctl.h"
#include "ctl/member.h"
#include "output/chart.h"
#include "output/table.h"

static void write_chart(const char *x_title, const char *y_title, const struct chart_series *series,
                        size_t count)
{
    struct chart_panel panel = {.y_title = y_title, .series = series, .series_count = count};
    chart_write(
        stdout,
        &(struct chart){.x_title = x_title, .whole_x = true, .panels = &panel, .panel_count = 1});
}

static double series_value(const json_t *series, const char *key, size_t index)
{
    return table_number(json_array_get(json_object_get(series, key), index));
}

void charts_write_steps(const struct job *job, const json_t *steps)
{
    double step[CTL_CHART_POINTS], time[CTL_CHART_POINTS], balanced[CTL_CHART_POINTS];
    double remap[CTL_CHART_POINTS];
    size_t count = MIN(json_array_size(json_object_get(steps, "time")), CTL_CHART_POINTS);
    size_t remaps = 0;
    for (size_t i = 0; i < count; i++) {
        step[i] = fmin((double)(i + 1) * member_number(steps, "stride"), job->figures.steps);
        time[i] = series_value(steps, "time", i);
        balanced[i] = time[i] - series_value(steps, "imbalance", i);
        if (series_value(steps, "remaps", i) > 0)
            remap[remaps++] = step[i];
    }
    const struct chart_series series[] = {
        {"step time", CHART_LINE, CHART_BLUE, step, time, count},
        {"if it were balanced", CHART_LINE, CHART_GREY, step, balanced, count},
        {"remap", CHART_EVENTS, CHART_ORANGE, remap, NULL, remaps},
    };
    write_chart("step", "seconds", series, COUNT(series));
}

void charts_write_run_times(const json_t *methods)
{
    double place[CHART_COLORS][CTL_CHART_POINTS], time[CHART_COLORS][CTL_CHART_POINTS];
    struct chart_series series[CHART_COLORS];
    size_t rows = MIN(json_array_size(methods), CHART_COLORS);
    for (size_t row = 0; row < rows; row++) {
        const json_t *method = json_array_get(methods, row),
                     *jobs = json_object_get(method, "jobs");
        size_t count = MIN(json_array_size(jobs), CTL_CHART_POINTS);
        for (size_t i = 0; i < count; i++) {
            const json_t *job = json_array_get(jobs, count - 1 - i);
            place[row][i] = member_number(job, "place");
            time[row][i] = table_number(json_object_get(job, "run_time"));
        }
        series[row] = (struct chart_series){
            member_text(method, "method"), CHART_DOTS, row, place[row], time[row], count};
    }
    write_chart("job, oldest first", "run time in seconds", series, rows);
}

void charts_write_losses(const struct job_list *list)
{
    double imbalance[CTL_CHART_POINTS], lost[CTL_CHART_POINTS];
    size_t count = MIN(list->count, CTL_CHART_POINTS);
    for (size_t i = 0; i < count; i++) {
        const struct job_figures *figures = &list->jobs[count - 1 - i].figures;
        imbalance[i] = fmax(100 * figures->imbalance_time / figures->run_time, 0);
        lost[i] = imbalance[i] + fmax(100 * figures->remap_time / figures->run_time, 0);
    }
    const struct chart_series series[] = {
        {"remapping", CHART_BARS, CHART_ORANGE, NULL, lost, count}, /* partly covered */
        {"imbalance", CHART_BARS, CHART_BLUE, NULL, imbalance, count},
    };
    write_chart("job, oldest first", "% of the run time", series, COUNT(series));
}
