/* Writes the report. Whatever came from the daemon goes through text_print_markup. */
#include "ctl/view/page.h"

#include <math.h>

#include "advisor/advisor.h"
#include "advisor/state.h"
#include "ctl/view/describe.h"
#include "ctl/view/jobs.h"
#include "ctl/view/map.h"
#include "output/chart.h"
#include "output/text.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff;\n"
    "       max-width: 66em; margin: 2em auto; padding: 0 1em; }\n"
    "h1, dd { overflow-wrap: anywhere; }\n"
    "h2 { margin-top: 1.8em; border-bottom: 1px solid #ddd; }\n"
    "svg { max-width: 100%; height: auto; }\n"
    "dl, .panels { display: flex; flex-wrap: wrap; gap: .8em 2em; }\n"
    "dt, th, caption { color: #555; font-size: 13px; font-weight: normal; }\n"
    "dd { margin: 0; }\n"
    ".panels, .jobs { overflow-x: auto; }\n"
    ".panels td, .key span { min-width: 2.4em; text-align: center; }\n"
    ".key span { display: inline-block; }\n"
    ".key b { font-weight: normal; margin-right: 1em; white-space: nowrap; }\n"
    ".remap { background: #b84a00; color: #fff; }\n"
    ".remap.open { background: #f7cfae; color: #222; }\n"
    ".stay { background: #0072b2; color: #fff; }\n"
    ".stay.open { background: #c5e0f2; color: #222; }\n"
    ".unmet { background: #f4f4f4; color: #777; }\n"
    ".jobs table { border-collapse: collapse; font-size: 13px; white-space: nowrap; }\n"
    ".jobs td, .jobs th { padding: .2em .6em; text-align: right; border-bottom: 1px solid #eee; }\n"
    "</style>\n";

static void write_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    text_print_markup(out, text);
    fprintf(out, "</%s>", tag);
}

static void write_facts(FILE *out, const struct table_column *fields, const json_t *record)
{
    struct table_buffer buffer;
    fputs("<dl>\n", out);
    for (; fields->key; fields++) {
        fputs("<div>", out);
        write_element(out, "dt", fields->title);
        write_element(out, "dd", table_cell(record, fields, &buffer));
        fputs("</div>\n", out);
    }
    fputs("</dl>\n", out);
}

static const struct table_column job_fields[] = {
    {"job", "Job", TABLE_COUNT},
    {"started", "Started", TABLE_DATE},
    {"steps", "Steps", TABLE_COUNT},
    {"remaps", "Remaps", TABLE_COUNT},
    {"run_time", "Time", TABLE_SECONDS},
    {"imbalance_time", "Lost to imbalance", TABLE_SECONDS},
    {"remap_time", "Spent remapping", TABLE_SECONDS},
    {0},
};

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

static void write_steps(FILE *out, const json_t *job)
{
    struct step_points points = {0};
    read_series(&points, job);
    const struct chart_series series[] = {
        {"step time", CHART_LINE, CHART_BLUE, points.step, points.time, points.count},
        {"less its imbalance", CHART_LINE, CHART_GREY, points.step, points.balanced, points.count},
        {"remap", CHART_EVENTS, CHART_ORANGE, points.remap, NULL, points.remap_count},
    };
    struct chart_panel panel = {
        .y_title = "seconds", .series = series, .series_count = COUNT(series)};
    chart_write(out, &(struct chart){
                         .x_title = "step", .whole_x = true, .panels = &panel, .panel_count = 1});
    double stride = member_number(json_object_get(job, "series"), "stride");
    if (stride > 1)
        fprintf(out,
                "<p>Each point is the mean of %.0f steps, and a tick marks one or more remaps "
                "among them.</p>\n",
                stride);
}

static void write_job(FILE *out, const json_t *job)
{
    fputs("<h2>A recent run</h2>\n", out);
    write_facts(out, job_fields, job);
    if (json_is_object(json_object_get(job, "series")))
        write_steps(out, job);
    else
        fputs("<p>The step times of this run are no longer kept.</p>\n", out);
    if (json_is_true(json_object_get(job, "estimated")))
        fputs("<p>This run gave no loads in seconds, so its imbalance is an estimate.</p>\n", out);
}

static void write_losses(FILE *out, const json_t *jobs)
{
    double imbalance[CTL_CHART_POINTS];
    double remapping[CTL_CHART_POINTS];
    size_t count =
        json_array_size(jobs) < CTL_CHART_POINTS ? json_array_size(jobs) : CTL_CHART_POINTS;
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
    struct chart_panel panel = {
        .y_title = "% of the run's time", .series = series, .series_count = COUNT(series)};
    fputs("<h2>Time lost, run over run</h2>\n", out);
    chart_write(out, &(struct chart){.x_title = "run, oldest first",
                                     .whole_x = true,
                                     .panels = &panel,
                                     .panel_count = 1});
    fputs("<p>These are losses as the runs reported them. Runs may differ in input and size, and "
          "what other advice would have cost was not measured.</p>\n",
          out);
}

static void write_value(FILE *out, const char *name, struct qlearn_entry entry)
{
    fprintf(out, "&#10;Q(%s) = %.3f", name, entry.q);
    if (isfinite(entry.error))
        fprintf(out, " &#177; %.3f", entry.error);
}

static void write_cell(FILE *out, struct decision cell)
{
    const struct map_mark *mark = map_mark(&cell);
    fprintf(out, "<td class=\"%s\" title=\"%s; visits: %.0f", mark->style, mark->meaning,
            (double)cell.visits);
    write_value(out, "stay", decision_entry(&cell, ADVISOR_STAY));
    write_value(out, "remap", decision_entry(&cell, ADVISOR_REMAP));
    fprintf(out, "\">%c</td>", mark->symbol);
}

static void write_panel(FILE *out, const struct decision_table *table, unsigned panel)
{
    fputs("<table>", out);
    write_element(out, "caption", map_panel_title(panel).text);
    fputs("<tr><td></td>", out);
    for (unsigned column = 0; column < advisor_axes[0].levels; column++)
        write_element(out, "th", advisor_axes[0].labels[column]);
    for (unsigned row = 0; row < advisor_axes[1].levels; row++) {
        fputs("</tr>\n<tr>", out);
        write_element(out, "th", advisor_axes[1].labels[row]);
        for (unsigned column = 0; column < advisor_axes[0].levels; column++)
            write_cell(out, map_cell(table, panel, row, column));
    }
    fputs("</tr></table>\n", out);
}

static void write_map(FILE *out, const struct decision_table *table)
{
    fputs("<h2>When to remap</h2>\n<p>", out);
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++) {
        fprintf(out, "<b>%s:</b> ", map_direction(axis));
        text_print_markup(out, advisor_axes[axis].title);
        fputs("<br>\n", out);
    }
    for (unsigned line = 0; line < MAP_NOTE_LINES; line++)
        fprintf(out, "%s\n", map_note[line]);
    fputs("</p>\n<div class=\"panels\">\n", out);
    for (unsigned panel = 0; panel < map_panel_count(); panel++)
        if (map_panel_visited(table, panel))
            write_panel(out, table, panel);
    fputs("</div>\n<p class=\"key\">", out);
    for (const struct map_mark *mark = map_marks; mark < map_marks + MAP_MARKS; mark++)
        fprintf(out, "<b><span class=\"%s\">%c</span> %s</b>\n", mark->style, mark->symbol,
                mark->meaning);
    fputs("</p>\n<p>", out);
    describe_settled(out, table);
    fputs("Point at a cell to see its values.</p>\n", out);
}

static void write_jobs(FILE *out, const json_t *jobs)
{
    struct table_buffer buffer;
    jobs_prepare_table(jobs);
    fputs("<h2>Runs</h2>\n<div class=\"jobs\"><table>\n<tr>", out);
    for (const struct table_column *column = jobs_columns; column->key; column++)
        write_element(out, "th", column->title);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        fputs("</tr>\n<tr>", out);
        for (const struct table_column *column = jobs_columns; column->key; column++)
            write_element(out, "td", table_cell(json_array_get(jobs, i), column, &buffer));
    }
    fputs("</tr>\n</table></div>\n", out);
}

void page_write(FILE *out, const struct decision_table *table, const json_t *jobs,
                const json_t *job)
{
    const char *name = member_text(table->description, "profile");
    fputs(head, out);
    write_element(out, "title", name);
    fputs("\n</head>\n<body>\n<h1>Load balance of ", out);
    text_print_markup(out, name);
    fputs("</h1>\n", out);
    write_facts(out, describe_fields, table->description);
    if (job) {
        write_job(out, job);
        write_losses(out, jobs);
    } else {
        fputs("<p>No run of this profile is on record.</p>\n", out);
    }
    if (table->decision_count > 0)
        write_map(out, table);
    if (job)
        write_jobs(out, jobs);
    fputs("</body>\n</html>\n", out);
}
