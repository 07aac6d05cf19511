/* Lays out the report: first what a user acts on, last the advisor's own tables. */
#include "ctl/page/page.h"

#include <math.h>

#include "advisor/advisor.h"
#include "advisor/state.h"
#include "ctl/page/charts.h"
#include "ctl/page/html.h"
#include "ctl/view/describe.h"
#include "ctl/view/jobs.h"
#include "ctl/view/map.h"
#include "output/text.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff;\n"
    "       max-width: 72em; margin: 2em auto; padding: 0 1em; }\n"
    "h1, dd { overflow-wrap: anywhere; }\n"
    "h2 { margin-top: 1.8em; border-bottom: 1px solid #ddd; }\n"
    "svg { max-width: 100%; height: auto; }\n"
    "dl, .panels { display: flex; flex-wrap: wrap; align-items: start; gap: .8em 2em; }\n"
    "dt, th, caption { color: #555; font-size: 13px; font-weight: normal; }\n"
    "dd { margin: 0; }\n"
    ".panels, .table { overflow-x: auto; }\n"
    ".panels td, .key span { min-width: 2.4em; text-align: center; }\n"
    ".panels th { padding: 0 .2em; white-space: nowrap; }\n"
    ".key span { display: inline-block; }\n"
    ".key b { font-weight: normal; margin-right: 1em; white-space: nowrap; }\n"
    ".remap { background: #b84a00; color: #fff; }\n"
    ".remap.open { background: #f7cfae; color: #222; }\n"
    ".stay { background: #0072b2; color: #fff; }\n"
    ".stay.open { background: #c5e0f2; color: #222; }\n"
    ".unmet { background: #f4f4f4; color: #777; }\n"
    ".table table { border-collapse: collapse; font-size: 14px; white-space: nowrap; }\n"
    ".table td, .table th { padding: .25em .6em; text-align: left; border-bottom: 1px solid #eee; "
    "}\n"
    ".table .number { text-align: right; font-variant-numeric: tabular-nums; }\n"
    "p { max-width: 900px; }\n"
    ".lead p { font-size: 17px; margin: .5em 0; }\n"
    ".notes { color: #555; font-size: 13px; }\n"
    "details { margin-top: 1.5em; }\n"
    "summary { font-size: 17px; font-weight: bold; cursor: pointer; }\n"
    "</style>\n";

static void write_sentences(FILE *out, const char *style, const json_t *sentences)
{
    fprintf(out, "<div class=\"%s\">\n", style);
    html_elements(out, "p", sentences, 0);
    fputs("</div>\n", out);
}

static void write_comparison(FILE *out, const struct comparison *comparison,
                             const struct savings *savings)
{
    fputs("<h2>What qremap saves</h2>\n", out);
    write_sentences(out, "lead", savings->findings);
    if (comparison->row_count > 0)
        html_table(out, savings_columns, savings->rows);
    write_sentences(out, "notes", savings->notes);
    if (json_array_size(savings->next) > 0) {
        html_element(out, "p", json_string_value(json_array_get(savings->next, 0)));
        fputs("<ul>\n", out);
        html_elements(out, "li", savings->next, 1);
        fputs("</ul>\n", out);
    }
    if (comparison->row_count > 1)
        charts_write_run_times(out, comparison);
}

static const struct table_column job_fields[] = {
    {"job", "Job", TABLE_COUNT},
    {"method", "Rule", TABLE_TEXT},
    {"started", "Started", TABLE_DATE},
    {"steps", "Steps", TABLE_COUNT},
    {"remaps", "Remaps", TABLE_COUNT},
    {"run_time", "Time", TABLE_SECONDS},
    {"imbalance_time", "Lost to imbalance", TABLE_SECONDS},
    {"remap_time", "Spent remapping", TABLE_SECONDS},
    {0},
};

static void write_job(FILE *out, const struct job *job, const json_t *series)
{
    fputs("<h2>One job, step by step</h2>\n", out);
    html_record(out, job_fields, job->record);
    if (series)
        charts_write_steps(out, job, series);
    else if (job->state != JOB_LIVE)
        fputs("<p>The step times of this job are no longer kept.</p>\n", out);
    else
        fputs("<p>The step times of this job will be drawn once it has ended.</p>\n", out);
    double stride = member_number(series, "stride");
    if (stride > 1)
        fprintf(out,
                "<p class=\"notes\">Each point is the mean of %.0f steps, and a tick marks one or "
                "more remaps among them.</p>\n",
                stride);
    if (job->estimated || job_time_is_unexplained(&job->figures))
        fputs("<p class=\"notes\">This job's loads may have missed some of its imbalance.</p>\n",
              out);
}

static void write_jobs(FILE *out, const struct job_list *jobs)
{
    fputs("<h2>Time lost, job by job</h2>\n", out);
    charts_write_losses(out, jobs);
    fputs("<p class=\"notes\">These are all jobs on record, whatever their rule, input and size."
          "</p>\n<details>\n<summary>Every job</summary>\n",
          out);
    jobs_prepare_table(jobs);
    html_table(out, jobs_columns, jobs->records);
    fputs("</details>\n", out);
}

static void write_value(FILE *out, const char *name, struct qlearn_entry entry)
{
    fprintf(out, "&#10;Q(%s) = %.3f", name, entry.q);
    if (isfinite(entry.error))
        fprintf(out, " &#177; %.3f", entry.error);
}

static void write_cell(FILE *out, struct decision cell)
{
    const struct map_mark *mark = map_mark(cell);
    fprintf(out, "<td class=\"%s\" title=\"%s; visits: %.0f", mark->style, mark->meaning,
            (double)cell.visits);
    write_value(out, "stay", decision_entry(&cell, ADVISOR_STAY));
    write_value(out, "remap", decision_entry(&cell, ADVISOR_REMAP));
    fprintf(out, "\">%c</td>", mark->symbol);
}

static void write_panel(FILE *out, const struct decision_table *table, unsigned panel)
{
    fputs("<table>", out);
    html_element(out, "caption", advisor_axes[MAP_PANELS].labels[panel]);
    fputs("<tr><td></td>", out);
    for (unsigned column = 0; column < advisor_axes[MAP_ACROSS].levels; column++)
        html_element(out, "th", advisor_axes[MAP_ACROSS].labels[column]);
    for (unsigned row = 0; row < advisor_axes[MAP_DOWN].levels; row++) {
        if (!map_row_visited(table, panel, row))
            continue;
        fputs("</tr>\n<tr>", out);
        html_element(out, "th", advisor_axes[MAP_DOWN].labels[row]);
        for (unsigned column = 0; column < advisor_axes[MAP_ACROSS].levels; column++)
            write_cell(out, map_cell(table, panel, row, column));
    }
    fputs("</tr></table>\n", out);
}

static void write_map(FILE *out, const struct decision_table *table)
{
    fputs("<p>", out);
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++) {
        fprintf(out, "<b>%s:</b> ", map_directions[axis]);
        text_print_markup(out, advisor_axes[axis].title);
        fputs("<br>\n", out);
    }
    fputs("</p>\n<div class=\"panels\">\n", out);
    for (unsigned panel = 0; panel < advisor_axes[MAP_PANELS].levels; panel++)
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

void page_write(FILE *out, const struct report *report)
{
    const struct decision_table *table = report->table;
    const char *name = member_text(table->description, "profile");
    fputs(head, out);
    html_element(out, "title", name);
    fputs("\n</head>\n<body>\n<h1>Load balance of ", out);
    text_print_markup(out, name);
    fputs("</h1>\n", out);
    write_sentences(out, "lead", json_object_get(report->summary, "sentences"));
    if (report->job) {
        write_comparison(out, &report->comparison, &report->savings);
        write_job(out, report->job, report->series);
        write_jobs(out, &report->jobs);
    }
    fputs("<details>\n<summary>What the advisor has learned</summary>\n", out);
    html_record(out, describe_fields, table->description);
    if (table->decision_count > 0)
        write_map(out, table);
    fputs("</details>\n</body>\n</html>\n", out);
}
