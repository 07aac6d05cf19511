/* The command `report`: gathers what the page shows. */
#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/page/page.h"
#include "ctl/view/describe.h"
#include "ctl/view/jobs.h"
#include "ctl/view/print.h"
#include "ctl/view/savings.h"
#include "ctl/view/summary.h"

/* The newest finished job, else a live one that has made a step. NULL if there is neither. */
static const struct job *recent_job(const struct job_list *list)
{
    const struct job *live = NULL;
    for (const struct job *job = list->jobs; job < list->jobs + list->count; job++) {
        if (job->state != JOB_LIVE)
            return job;
        if (!live && job->figures.steps > 0)
            live = job;
    }
    return live;
}

/* NULL if it is no longer kept, or if only the private daemon of a job under way has it. */
static json_t *fetch_series(struct invocation *invocation, const struct job *job)
{
    if (!job || (link_is_database(invocation) && job->state == JOB_LIVE))
        return NULL;
    json_auto_t *params = json_pack("{s:I}", "job", job->number);
    json_auto_t *record = link_call(invocation, "job.get", params);
    json_t *series = member_known(record, "series") ? json_object_get(record, "series") : NULL;
    json_t *times = json_object_get(series, "time"), *losses = json_object_get(series, "imbalance");
    for (size_t i = 0; i < json_array_size(losses); i++)
        if (!job_can_lose(job, json_number_value(json_array_get(losses, i)),
                          json_number_value(json_array_get(times, i))))
            json_array_set_new(losses, i, json_null());
    return json_incref(series);
}

static void print_report(struct invocation *invocation, const struct report *report)
{
    json_t *job = report->job ? json_copy(report->job->record) : NULL;
    json_object_set(job, "series", report->series ? report->series : json_null());
    /* clang-format off */
    json_auto_t *data = json_pack("{s:O, s:O, s:O, s:o, s:O, s:o?}",
                                  "profile", report->table->description,
                                  "summary", report->summary,
                                  "comparison", report->savings.json,
                                  "map", describe_map(report->table),
                                  "jobs", report->jobs.records,
                                  "job", job);
    /* clang-format on */
    if (!print_as_json(invocation, data))
        page_write(invocation->out, report);
}

static void report(struct invocation *invocation, const struct decision_table *table)
{
    struct report report = {.table = table};
    jobs_of_profile(invocation, table->description, &report.jobs);
    const struct job *named = jobs_find_named(invocation, &report.jobs);
    if (!comparison_make(&report.comparison, &report.jobs, named))
        invocation_fail(invocation, CTL_FAILED, "out of memory");
    report.savings = savings_describe(&report.comparison);
    report.summary = summary_create(&report.jobs, table->description);
    report.job = named ? named : recent_job(&report.jobs);
    report.series = fetch_series(invocation, report.job);
    if (invocation->status == CTL_OK)
        print_report(invocation, &report);
    json_decref(report.series);
    json_decref(report.summary);
    json_decref(report.savings.json);
    free(report.comparison.rows);
    job_list_free(&report.jobs);
}

static void run_report(struct invocation *invocation)
{
    struct decision_table table;
    if (decision_table_fetch(invocation, &table) && table.mapped)
        report(invocation, &table);
    else if (invocation->status == CTL_OK)
        invocation_fail(invocation, CTL_FAILED,
                        "a report needs a remap profile of this version; try 'qremapctl show'");
    decision_table_free(&table);
}

const struct command report_command = {
    .name = "report",
    ONE_PROFILE,
    .summary = "Write a self-contained HTML page about a profile",
    .help =
        "The page begins with what `show` and `compare` say. It goes on to a recent job's step\n"
        "times and remaps, the time that each job lost, and what the advisor has learned.\n"
        "\n"
        "Example:\n"
        "  qremapctl report solver -o solver.html\n",
    .options =
        (const struct option_spec[]){
            OUTPUT_OPTION,
            {"job", VALUE_COUNT, NULL, "draw this job, and compare the jobs of its size"},
            OWNER_OPTION,
            {0},
        },
    .run = run_report,
};
