/* One panel for each policy, all but the first on the same scale. */
#include "sim/plot.h"

#include <math.h>

#include "sim/cli.h"

static const double BRIEF_STEP_SECONDS = 0.1; /* shorter steps are drawn in milliseconds */
enum { PANEL_HEIGHT = 62 };

/* What the panel of one policy draws. */
struct curves {
    struct text title;
    struct chart_series series[3];
    double values[]; /* the steps' times, and then the steps with a remap */
};

/* `scale` turns seconds into the unit of the plot. */
static struct curves *make_curves(enum policy_id id, const struct step_record *timeline,
                                  size_t steps, const double *ideal, double scale)
{
    struct curves *curves = memory_array(1, sizeof *curves + 2 * steps * sizeof(double));
    double *times = curves->values, *remaps = times + steps;
    struct outcome total = {0};
    for (size_t step = 0; step < steps; step++) {
        times[step] = scale * timeline[step].time;
        if (timeline[step].outcome.remaps)
            remaps[total.remaps] = (double)step + 1.5;
        outcome_add(&total, timeline[step].outcome);
    }
    curves->title = text_format("%s: %s lost, %zu remap%s", policies[id].title,
                                table_format(total.lost, TABLE_SECONDS).text, total.remaps,
                                text_plural((double)total.remaps));

    bool legend = id == NEVER;
    enum chart_color color = id >= FROZEN && id <= WEIGHTS ? CHART_GREEN : CHART_BLUE;
    curves->series[0] = (struct chart_series){
        legend ? "perfect balance" : NULL, CHART_LINE, CHART_GREY, NULL, ideal, steps};
    curves->series[1] =
        (struct chart_series){legend ? "step time" : NULL, CHART_LINE, color, NULL, times, steps};
    curves->series[2] = (struct chart_series){
        legend ? "remap" : NULL, CHART_EVENTS, CHART_ORANGE, remaps, NULL, total.remaps};
    return curves;
}

void plot_job(const char *path, const char *workload, const struct job *job, double remap_cost,
              const struct step_record *timelines)
{
    bool brief = job_balanced_time(job) < BRIEF_STEP_SECONDS * (double)job->steps;
    double scale = brief ? 1000 : 1, low = INFINITY, high = 0;
    double *ideal = memory_array(job->steps, sizeof *ideal);
    for (size_t step = 0; step < job->steps; step++) {
        ideal[step] = scale * (job->balanced[step] + job->step_overhead);
        low = fmin(low, ideal[step]);
    }
    for (size_t i = PERIODIC * job->steps; i < POLICIES * job->steps; i++)
        high = fmax(high, scale * timelines[i].time);

    struct curves *curves[POLICIES];
    struct chart_panel panels[POLICIES];
    for (enum policy_id id = NEVER; id < POLICIES; id++) {
        curves[id] = make_curves(id, timelines + id * job->steps, job->steps, ideal, scale);
        panels[id] = (struct chart_panel){curves[id]->title.text, brief ? "ms" : "seconds",
                                          .height = PANEL_HEIGHT, .series = curves[id]->series, 3};
        if (id != NEVER) { /* with room above the curves for the remaps' ticks */
            panels[id].y_min = fmax(0, low - 0.05 * (high - low));
            panels[id].y_max = high + 0.15 * (high - low);
        }
    }
    struct text title = text_format("%s: one job, where a remap costs %s", workload,
                                    table_format(remap_cost, TABLE_SECONDS).text);
    cli_plot(path, &(struct chart){title.text, "step", .whole_x = true, panels, POLICIES});
    for (enum policy_id id = NEVER; id < POLICIES; id++)
        free(curves[id]);
    free(ideal);
}
