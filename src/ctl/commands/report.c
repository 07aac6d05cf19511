/* The command `report`: gathers what the page shows. */
#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/page/page.h"
#include "ctl/view/jobs.h"
#include "ctl/view/map.h"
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

/* Null if it is no longer kept, or if only the private daemon of a job under way has it. */
static json_t *fetch_series(const struct job *job)
{
    if (link_is_database() && job->state == JOB_LIVE)
        return json_null();
    json_auto_t *params = json_pack("{s:I}", "job", job->number);
    json_auto_t *record = link_call("job.get", params);
    json_t *series = json_object_get(record, "series");
    json_t *times = json_object_get(series, "time"), *losses = json_object_get(series, "imbalance");
    for (size_t i = 0; i < json_array_size(losses); i++)
        if (!job_can_lose(job, json_number_value(json_array_get(losses, i)),
                          json_number_value(json_array_get(times, i))))
            json_array_set_new(losses, i, json_null());
    return series ? json_incref(series) : json_null();
}

static void run_report(void)
{
    struct decision_table table = decision_table_fetch();
    if (!table.mapped)
        fatal("a report needs a remap profile of this version; try 'qremapctl show'");
    struct job_list jobs = jobs_of_profile(table.description);
    const struct job *named = jobs_find_named(&jobs), *drawn = named ? named : recent_job(&jobs);
    json_t *record = NULL;
    if (drawn) {
        record = json_copy(drawn->record);
        json_object_set_new(record, "series", fetch_series(drawn));
    }
    /* clang-format off */
    json_auto_t *report = json_pack("{s:O, s:o, s:o, s:o, s:O, s:o?}",
                                    "profile", table.description,
                                    "summary", summary_create(&jobs, table.description),
                                    "comparison", savings_create(&jobs, named),
                                    "map", map_json(&table),
                                    "jobs", jobs.records,
                                    "job", record);
    /* clang-format on */
    if (!print_as_json(report))
        page_write(report, &table, &jobs, drawn);
    job_list_free(&jobs);
    decision_table_free(&table);
}

const struct command report_command = {
    .name = "report",
    .operands = "PROFILE",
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
            JOB_OPTION("draw this job, and compare the jobs of its size"),
            OWNER_OPTION,
            {0},
        },
    .run = run_report,
};
