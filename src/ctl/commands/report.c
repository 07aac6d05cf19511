/* The command `report`: gathers what the page shows. */
#include <stdint.h>

#include "ctl/command.h"
#include "ctl/commands/jobs.h"
#include "ctl/link.h"
#include "ctl/view/describe.h"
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
static json_t *fetch_job(struct session *session, const json_t *jobs)
{
    double wanted = session_number(session, "job", -1);
    const json_t *summary = wanted < 0 ? recent_job(jobs) : find_job(jobs, wanted);
    if (!summary) {
        if (jobs && wanted >= 0)
            session_fail(session, CTL_NOT_FOUND,
                         "the profile has no job %.0f; 'qremapctl jobs' lists its jobs", wanted);
        return NULL;
    }
    json_t *params = json_pack("{s:O}", "job", json_object_get(summary, "job"));
    json_t *job = link_call(session, "job.get", params);
    json_decref(params);
    if (job)
        jobs_complete(job);
    return job;
}

static void report(struct session *session, const struct policy *policy)
{
    /* Without an owner, an admin would get every user's jobs on profiles of this name. */
    json_object_set(session->params, "owner", json_object_get(policy->description, "owner"));
    json_t *jobs = link_list(session, "job.list", session->params, "jobs", SIZE_MAX);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        jobs_complete(json_array_get(jobs, i));
    json_t *job = fetch_job(session, jobs);
    json_t *data = json_pack("{s:O, s:o, s:o?, s:o?}", "profile", policy->description, "map",
                             describe_map(policy), "jobs", jobs, "job", job);
    if (session->status == CTL_OK && !print_as_json(session, data))
        page_write(session->out, policy, jobs, job);
    json_decref(data);
}

static void run_report(struct session *session)
{
    struct policy policy;
    if (policy_fetch(session, &policy)) {
        if (policy.mapped)
            report(session, &policy);
        else
            session_fail(session, CTL_FAILED,
                         "a report needs a remap profile of this version; try 'qremapctl show'");
    }
    policy_free(&policy);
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
        (const struct command_option[]){
            OUTPUT_OPTION,
            {"job", VALUE_COUNT, NULL, "draw this job in place of the newest finished one"},
            OWNER_OPTION,
            {0},
        },
    .run = run_report,
};
