/* The command `report`: gathers what the page shows. */
#include <stdint.h>

#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/describe.h"
#include "ctl/view/jobs.h"
#include "ctl/view/page.h"
#include "ctl/view/print.h"

static const json_t *find_job(const json_t *jobs, double number)
{
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (member_number(json_array_get(jobs, i), "job") == number)
            return json_array_get(jobs, i);
    return NULL;
}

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

/* The job to draw, with its series. Or NULL. */
static json_t *fetch_job(struct invocation *invocation, const json_t *jobs)
{
    double wanted = invocation_number(invocation, "job", -1);
    const json_t *summary = wanted < 0 ? recent_job(jobs) : find_job(jobs, wanted);
    if (!summary) {
        if (jobs && wanted >= 0)
            invocation_fail(invocation, CTL_NOT_FOUND,
                            "the profile has no job %.0f; 'qremapctl jobs' lists its jobs", wanted);
        return NULL;
    }
    json_t *params = json_pack("{s:O}", "job", json_object_get(summary, "job"));
    json_t *job = link_call(invocation, "job.get", params);
    json_decref(params);
    if (job)
        jobs_complete(job);
    return job;
}

static void report(struct invocation *invocation, const struct decision_table *table)
{
    /* Without an owner, an admin would get every user's jobs on profiles of this name. */
    json_object_set(invocation->params, "owner", json_object_get(table->description, "owner"));
    json_t *jobs = link_list(invocation, "job.list", invocation->params, "jobs", SIZE_MAX);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        jobs_complete(json_array_get(jobs, i));
    json_t *job = fetch_job(invocation, jobs);
    json_t *data = json_pack("{s:O, s:o, s:o?, s:o?}", "profile", table->description, "map",
                             describe_map(table), "jobs", jobs, "job", job);
    if (invocation->status == CTL_OK && !print_as_json(invocation, data))
        page_write(invocation->out, table, jobs, job);
    json_decref(data);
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
    .help = "The page shows a recent job's step times and remaps, the time lost run over run, and\n"
            "the policy map.\n"
            "\n"
            "Example:\n"
            "  qremapctl report solver -o solver.html\n",
    .options =
        (const struct option_spec[]){
            OUTPUT_OPTION,
            {"job", VALUE_COUNT, NULL, "draw this job in place of the newest finished one"},
            OWNER_OPTION,
            {0},
        },
    .run = run_report,
};
