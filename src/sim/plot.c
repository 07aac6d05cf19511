/* One panel for each policy, all but the first on the same scale. */
#include "sim/plot.h"

#include <math.h>
#include <string.h>

#include "output/chart.h"
#include "output/table.h"
#include "sim/memory.h"

static const double BRIEF_STEP_SECONDS = 0.1; /* shorter steps are drawn in milliseconds */
enum { PANEL_HEIGHT = 62 };
enum { IDEAL_SERIES, TIME_SERIES, REMAP_SERIES, SERIES };

/* Follows a schedule and notes what happens. */
struct recorder {
    struct policy policy;
    const bool *schedule;
    double scale; /* from seconds to the unit of the plot */
    double *times;
    double *remap_steps;
    size_t remaps;
    char title[128];
    struct chart_series series[SERIES];
};

static bool note_step(struct policy *policy, const struct step *step)
{
    struct recorder *recorder = (struct recorder *)policy;
    recorder->times[step->index] = recorder->scale * step_report(step, REPORT_TIME).time;
    recorder->remap_steps[recorder->remaps] = (double)step->index + 1.5;
    return recorder->schedule[step->index];
}

static void note_remap(struct policy *policy, double cost)
{
    (void)cost;
    ((struct recorder *)policy)->remaps++;
}

static void record(struct recorder *recorder, const struct contest *contest,
                   enum contestant contestant, const struct run *run, const double *ideal,
                   double scale)
{
    *recorder = (struct recorder){.policy = {note_step, note_remap},
                                  .schedule = contest->schedules[contestant],
                                  .scale = scale,
                                  .times = memory_array(run->steps, sizeof(double)),
                                  .remap_steps = memory_array(run->steps, sizeof(double))};
    struct outcome outcome = policy_play(&recorder->policy, run, contest->price, NULL);
    snprintf(recorder->title, sizeof recorder->title, "%s: %s lost, %zu remap%s",
             contestant_names[contestant].title, table_format(outcome.lost, TABLE_SECONDS).text,
             outcome.remaps, outcome.remaps == 1 ? "" : "s");

    bool legend = contestant == NEVER;
    bool ours = contestant == FROZEN || contestant == COLD || contestant == WARM;
    recorder->series[IDEAL_SERIES] = (struct chart_series){
        legend ? "perfect balance" : NULL, CHART_LINE, CHART_GREY, NULL, ideal, run->steps};
    recorder->series[TIME_SERIES] = (struct chart_series){
        legend ? "step time" : NULL, CHART_LINE, ours ? CHART_GREEN : CHART_BLUE,
        .y = recorder->times, .count = run->steps};
    recorder->series[REMAP_SERIES] =
        (struct chart_series){legend ? "remap" : NULL, CHART_EVENTS, CHART_ORANGE,
                              recorder->remap_steps,   NULL,         recorder->remaps};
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

bool plot_contest(const char *path, const char *workload, const struct contest *contest,
                  const struct run *run)
{
    bool brief = run_total(run, run->balanced) < BRIEF_STEP_SECONDS * (double)run->steps;
    double scale = brief ? 1000 : 1;
    double *ideal = memory_array(run->steps, sizeof *ideal);
    for (size_t step = 0; step < run->steps; step++)
        ideal[step] = scale * (run->balanced[step] + run->overhead[step]);

    struct recorder recorders[CONTESTANTS];
    struct chart_panel panels[CONTESTANTS];
    for (enum contestant i = NEVER; i < CONTESTANTS; i++) {
        record(&recorders[i], contest, i, run, ideal, scale);
        panels[i] = (struct chart_panel){.title = recorders[i].title,
                                         .y_title = brief ? "ms" : "seconds",
                                         .height = PANEL_HEIGHT,
                                         .series = recorders[i].series,
                                         .series_count = SERIES};
    }
    share_scale(&panels[PERIODIC], CONTESTANTS - PERIODIC, run->steps);

    char title[128];
    snprintf(title, sizeof title, "%s: one run, where a remap costs %s", workload,
             table_format(contest->price, TABLE_SECONDS).text);
    bool ok = chart_save(path, &(struct chart){.title = title,
                                               .x_title = "step",
                                               .whole_x = true,
                                               .panels = panels,
                                               .panel_count = CONTESTANTS});
    for (enum contestant i = NEVER; i < CONTESTANTS; i++) {
        free(recorders[i].times);
        free(recorders[i].remap_steps);
    }
    free(ideal);
    return ok;
}

/* Otherwise `--plot rank*.csv` would overwrite a trace. */
bool plot_option(const char *text, const char **path)
{
    const char *suffix = strrchr(text, '.');
    *path = text;
    if (suffix && strcasecmp(suffix, ".svg") == 0)
        return true;
    text_error("--plot needs a file name that ends in .svg, not '%s'", text);
    return false;
}
