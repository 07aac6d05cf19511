/* Fetches jobs, and works out what their summaries leave to the reader. */
#include "ctl/view/jobs.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "ctl/link.h"
#include "ctl/view/print.h"

const struct table_column jobs_columns[] = {
    {"job", "JOB", TABLE_COUNT},
    {"profile", "PROFILE", TABLE_TEXT},
    {"user", "USER", TABLE_TEXT},
    {"label", "LABEL", TABLE_TEXT},
    {"state", "STATE", TABLE_TEXT},
    {"started", "STARTED", TABLE_DATE},
    {"steps", "STEPS", TABLE_COUNT},
    {"remaps", "REMAPS", TABLE_COUNT},
    {"run_time", "TIME", TABLE_SECONDS},
    {"imbalance_text", "IMBALANCE", TABLE_SECONDS},
    {"remap_time", "REMAPPING", TABLE_SECONDS},
    {"lost_share", "LOST", TABLE_PERCENT},
    {"method", "RULE", TABLE_TEXT},
    {0},
};

/* A program that remaps under `never` does so by a rule of its own. */
static json_t *name_method(const json_t *job)
{
    if (!member_known(job, "weighted_remaps"))
        return json_string("qremap 0.1");
    const char *rule = member_text(job, "rule");
    bool own = strcmp(rule, "never") == 0 && member_number(job, "remaps") > 0;
    return json_sprintf("%s%s", own ? JOBS_OWN_RULE : rule,
                        member_number(job, "weighted_remaps") > 0 ? JOBS_WEIGHTS : "");
}

void jobs_complete(json_t *job)
{
    double remapping = member_number(job, "remap_time");
    double total = member_number(job, "step_time") + remapping;
    double lost = member_number(job, "imbalance_time") + remapping;
    double ended = member_known(job, "ended") ? member_number(job, "ended") : NAN;
    print_name_owner(job);
    json_object_set_new(job, "method", name_method(job));
    json_object_set_new(job, "run_time", member_real(total));
    json_object_set_new(job, "lost_share", member_real(lost / total));
    json_object_set_new(job, "wall_time", member_real(ended - member_number(job, "started")));
}

json_t *jobs_of_profile(struct invocation *invocation, const json_t *description)
{
    /* Without an owner, an admin would get every user's jobs on profiles of this name. */
    json_object_set(invocation->params, "owner", json_object_get(description, "owner"));
    json_t *jobs = link_jobs(invocation, invocation->params, SIZE_MAX);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        jobs_complete(json_array_get(jobs, i));
    return jobs;
}

const json_t *jobs_find_named(struct invocation *invocation, const json_t *jobs)
{
    double number = invocation_number(invocation, "job", -1);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (member_number(json_array_get(jobs, i), "job") == number)
            return json_array_get(jobs, i);
    if (jobs && number >= 0)
        invocation_fail(invocation, CTL_NOT_FOUND,
                        "the profile has no job %.0f; 'qremapctl jobs' lists its jobs", number);
    return NULL;
}

json_t *jobs_estimate_text(const json_t *row, const char *key)
{
    return json_sprintf("%s%s", member_flag(row, "estimated") ? "~" : "",
                        table_format(member_number(row, key), TABLE_SECONDS).text);
}

void jobs_prepare_table(const json_t *jobs)
{
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        json_object_set_new(job, "imbalance_text", jobs_estimate_text(job, "imbalance_time"));
    }
}
