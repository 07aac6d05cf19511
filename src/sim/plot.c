/* One panel for each policy, all but the first on the same scale. */
#include "sim/plot.h"

#include <math.h>

#include "output/chart.h"
#include "output/table.h"
#include "sim/memory.h"

static const double BRIEF_STEP_SECONDS = 0.1; /* shorter steps are drawn in milliseconds */
enum { PANEL_HEIGHT = 62 };
enum { IDEAL_SERIES, TIME_SERIES, REMAP_SERIES, SERIES };

/* What the panel of one policy draws. */
struct curves {
    double *times;
    double *remap_steps;
    char title[128];
    struct chart_series series[SERIES];
};

/* `scale` turns seconds into the unit of the plot. */
static void fill_curves(struct curves *curves, const struct evaluation *evaluation,
                        enum policy_id id, const struct run *run, const double *ideal, double scale)
{
    const struct step_record *timeline = evaluation->timelines[id];
    curves->times = memory_array(run->steps, sizeof(double));
    curves->remap_steps = memory_array(run->steps, sizeof(double));
    size_t remaps = 0;
    double lost = 0;
    for (size_t step = 0; step < run->steps; step++) {
        curves->times[step] = scale * timeline[step].time;
        lost += timeline[step].lost;
        if (timeline[step].remap)
            curves->remap_steps[remaps++] = (double)step + 1.5;
    }
    snprintf(curves->title, sizeof curves->title, "%s: %s lost, %zu remap%s",
             policy_names[id].title, table_format(lost, TABLE_SECONDS).text, remaps,
             remaps == 1 ? "" : "s");

    bool legend = id == NEVER;
    curves->series[IDEAL_SERIES] = (struct chart_series){
        legend ? "perfect balance" : NULL, CHART_LINE, CHART_GREY, NULL, ideal, run->steps};
    curves->series[TIME_SERIES] = (struct chart_series){
        legend ? "step time" : NULL, CHART_LINE, policy_is_advised(id) ? CHART_GREEN : CHART_BLUE,
        .y = curves->times, .count = run->steps};
    curves->series[REMAP_SERIES] = (struct chart_series){
        legend ? "remap" : NULL, CHART_EVENTS, CHART_ORANGE, curves->remap_steps, NULL, remaps};
}

/* Leaves room above the curves for the remaps' ticks. */
static void share_scale(struct chart_panel *panels, size_t count, size_t steps)
{
    double low = INFINITY, high = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t step = 0; step < steps; step++) {
            low = fmin(low, panels[i].series[IDEAL_SERIES].y[step]);
            high = fmax(high, panels[i].series[TIME_SERIES].y[step]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        panels[i].y_min = fmax(0, low - 0.05 * (high - low));
        panels[i].y_max = high + 0.15 * (high - low);
    }
}

bool plot_evaluation(const char *path, const char *workload, const struct evaluation *evaluation,
                     const struct run *run)
{
    bool brief = run_total(run, run->balanced) < BRIEF_STEP_SECONDS * (double)run->steps;
    double scale = brief ? 1000 : 1;
    double *ideal = memory_array(run->steps, sizeof *ideal);
    for (size_t step = 0; step < run->steps; step++)
        ideal[step] = scale * (run->balanced[step] + run->overhead[step]);

    struct curves curves[POLICIES];
    struct chart_panel panels[POLICIES];
    for (enum policy_id i = NEVER; i < POLICIES; i++) {
        fill_curves(&curves[i], evaluation, i, run, ideal, scale);
        panels[i] = (struct chart_panel){.title = curves[i].title,
                                         .y_title = brief ? "ms" : "seconds",
                                         .height = PANEL_HEIGHT,
                                         .series = curves[i].series,
                                         .series_count = SERIES};
    }
    share_scale(&panels[PERIODIC], POLICIES - PERIODIC, run->steps);

    char title[128];
    snprintf(title, sizeof title, "%s: one job, where a remap costs %s", workload,
             table_format(evaluation->remap_cost, TABLE_SECONDS).text);
    bool ok = chart_save(path, &(struct chart){.title = title,
                                               .x_title = "step",
                                               .whole_x = true,
                                               .panels = panels,
                                               .panel_count = POLICIES});
    for (enum policy_id i = NEVER; i < POLICIES; i++) {
        free(curves[i].times);
        free(curves[i].remap_steps);
    }
    free(ideal);
    return ok;
}
