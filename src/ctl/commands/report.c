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
static const json_t *recent_job(const json_t *jobs)
{
    const json_t *live = NULL;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        if (json_is_number(json_object_get(job, "ended")))
            return job;
        if (!live && member_number(job, "steps") > 0)
            live = job;
    }
    return live;
}

/* With its series, unless only the private daemon of a run under way has that. */
static json_t *fetch_job(struct invocation *invocation, const json_t *summary)
{
    if (!summary)
        return NULL;
    if (link_is_database(invocation) && !member_known(summary, "ended"))
        return json_deep_copy(summary);
    json_t *params = json_pack("{s:O}", "job", json_object_get(summary, "job"));
    json_t *job = link_call(invocation, "job.get", params);
    json_decref(params);
    if (job)
        jobs_complete(job);
    return job;
}

static void report(struct invocation *invocation, const struct decision_table *table)
{
    json_t *jobs = jobs_of_profile(invocation, table->description);
    const json_t *named = jobs_find_named(invocation, jobs);
    json_t *job = fetch_job(invocation, named ? named : recent_job(jobs));
    /* clang-format off */
    json_t *data = json_pack("{s:O, s:o, s:o, s:o, s:O?, s:o?}",
                             "profile", table->description,
                             "summary", summary_create(jobs),
                             "comparison", savings_create(jobs, named),
                             "map", describe_map(table),
                             "jobs", jobs,
                             "job", job);
    /* clang-format on */
    if (invocation->status == CTL_OK && !print_as_json(invocation, data))
        page_write(invocation->out, data, table);
    json_decref(data);
    json_decref(jobs);
}

static void run_report(struct invocation *invocation)
{
    struct decision_table table;
    if (decision_table_fetch(invocation, &table)) {
        if (table.mapped)
            report(invocation, &table);
        else
            invocation_fail(invocation, CTL_FAILED,
                            "a report needs a remap profile of this version; try 'qremapctl show'");
    }
    decision_table_free(&table);
}

const struct command report_command = {
    .name = "report",
    ONE_PROFILE,
    .summary = "Write a self-contained HTML page about a profile",
    .help =
        "The page begins with what `show` and `compare` say. It goes on to a recent job's step\n"
        "times and remaps, the time lost run over run, and what the advisor has learned.\n"
        "\n"
        "Example:\n"
        "  qremapctl report solver -o solver.html\n",
    .options =
        (const struct option_spec[]){
            OUTPUT_OPTION,
            {"job", VALUE_COUNT, NULL, "draw this job, and compare the runs of its size"},
            OWNER_OPTION,
            {0},
        },
    .run = run_report,
};
