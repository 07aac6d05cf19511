/* Lays out the report: first what a user acts on, last the advisor's own tables. */
#include "ctl/page/page.h"

#include <math.h>

#include "advisor/advisor.h"
#include "advisor/state.h"
#include "ctl/page/charts.h"
#include "ctl/page/html.h"
#include "ctl/view/jobs.h"
#include "ctl/view/map.h"
#include "ctl/view/savings.h"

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

static void write_sentences(const char *style, const json_t *sentences)
{
    printf("<div class=\"%s\">\n", style);
    html_elements("p", sentences, 0);
    puts("</div>");
}

static void write_comparison(const json_t *savings)
{
    const json_t *rows = json_object_get(savings, "methods");
    const json_t *next = json_object_get(savings, "next");
    puts("<h2>What qremap saves</h2>");
    write_sentences("lead", json_object_get(savings, "findings"));
    if (json_array_size(rows) > 0)
        html_table(savings_columns, rows);
    write_sentences("notes", json_object_get(savings, "notes"));
    if (json_array_size(next) > 0) {
        html_element("p", json_string_value(json_array_get(next, 0)));
        puts("<ul>");
        html_elements("li", next, 1);
        puts("</ul>");
    }
    if (json_array_size(rows) > 1)
        charts_write_run_times(rows);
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

static void write_job(const struct job *job, const json_t *series)
{
    puts("<h2>One job, step by step</h2>");
    html_record(job_fields, job->record);
    if (json_is_object(series))
        charts_write_steps(job, series);
    else if (job->state != JOB_LIVE)
        puts("<p>The step times of this job are no longer kept.</p>");
    else
        puts("<p>The step times of this job will be drawn once it has ended.</p>");
    double stride = member_number(series, "stride");
    if (stride > 1)
        printf("<p class=\"notes\">Each point is the mean of %.0f steps, and a tick marks one or "
               "more remaps among them.</p>\n",
               stride);
    if (job->loads_in_doubt)
        puts("<p class=\"notes\">This job's loads may have missed some of its imbalance.</p>");
}

static void write_jobs(const struct job_list *jobs)
{
    puts("<h2>Time lost, job by job</h2>");
    charts_write_losses(jobs);
    puts("<p class=\"notes\">These are all jobs on record, whatever their rule, input and size."
         "</p>\n<details>\n<summary>Every job</summary>");
    html_table(jobs_columns, jobs_rows(jobs));
    puts("</details>");
}

static void write_value(const char *name, struct qlearn_entry entry)
{
    printf("&#10;Q(%s) = %.3f", name, entry.q);
    if (isfinite(entry.error))
        printf(" &#177; %.3f", entry.error);
}

static void write_cell(struct decision cell)
{
    const struct map_mark *mark = map_mark(cell);
    printf("<td class=\"%s\" title=\"%s; visits: %.0f", mark->style, mark->meaning,
           (double)cell.visits);
    write_value("stay", decision_entry(&cell, ADVISOR_STAY));
    write_value("remap", decision_entry(&cell, ADVISOR_REMAP));
    printf("\">%c</td>", mark->symbol);
}

static void write_panel(const struct decision_table *table, unsigned panel)
{
    fputs("<table>", stdout);
    html_element("caption", advisor_axes[MAP_PANELS].labels[panel]);
    fputs("<tr><td></td>", stdout);
    for (unsigned column = 0; column < advisor_axes[MAP_ACROSS].levels; column++)
        html_element("th", advisor_axes[MAP_ACROSS].labels[column]);
    for (unsigned row = 0; row < advisor_axes[MAP_DOWN].levels; row++) {
        if (!map_visited(table, panel, row))
            continue;
        fputs("</tr>\n<tr>", stdout);
        html_element("th", advisor_axes[MAP_DOWN].labels[row]);
        for (unsigned column = 0; column < advisor_axes[MAP_ACROSS].levels; column++)
            write_cell(map_cell(table, panel, row, column));
    }
    puts("</tr></table>");
}

static void write_map(const struct decision_table *table)
{
    fputs("<p>", stdout);
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++) {
        printf("<b>%s:</b> ", map_directions[axis]);
        text_print_markup(stdout, advisor_axes[axis].title);
        puts("<br>");
    }
    puts("</p>\n<div class=\"panels\">");
    for (unsigned panel = 0; panel < advisor_axes[MAP_PANELS].levels; panel++)
        if (map_visited(table, panel, MAP_ANY_ROW))
            write_panel(table, panel);
    fputs("</div>\n<p class=\"key\">", stdout);
    for (const struct map_mark *mark = map_marks; mark < map_marks + MAP_MARKS; mark++)
        printf("<b><span class=\"%s\">%c</span> %s</b>\n", mark->style, mark->symbol,
               mark->meaning);
    fputs("</p>\n<p>", stdout);
    decision_table_print_settled(table);
    puts("Point at a cell to see its values.</p>");
}

void page_write(const json_t *report, const struct decision_table *table,
                const struct job_list *jobs, const struct job *drawn)
{
    const char *name = member_text(table->description, "profile");
    fputs(head, stdout);
    html_element("title", name);
    fputs("\n</head>\n<body>\n<h1>Load balance of ", stdout);
    text_print_markup(stdout, name);
    puts("</h1>");
    write_sentences("lead", table_value(report, "summary.sentences"));
    if (drawn) {
        write_comparison(json_object_get(report, "comparison"));
        write_job(drawn, table_value(report, "job.series"));
        write_jobs(jobs);
    }
    puts("<details>\n<summary>What the advisor has learned</summary>");
    html_record(decision_table_fields, table->description);
    if (table->decision_count > 0)
        write_map(table);
    puts("</details>\n</body>\n</html>");
}
