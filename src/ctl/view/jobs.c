/* Fetches jobs, and lists them. */
#include "ctl/view/jobs.h"

#include <math.h>
#include <stdint.h>

#include "ctl/link.h"
#include "ctl/view/print.h"
#include "ctl/view/sentence.h"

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

bool jobs_fetch(struct invocation *invocation, size_t enough, struct job_list *list)
{
    if (!job_list_read(list, link_jobs(invocation, invocation->params, enough)) && list->records)
        invocation_fail(invocation, CTL_FAILED, "out of memory");
    for (size_t i = 0; i < list->count; i++)
        print_name_owner(list->jobs[i].record);
    return invocation->status == CTL_OK;
}

bool jobs_of_profile(struct invocation *invocation, const json_t *description,
                     struct job_list *list)
{
    /* Without an owner, an admin would get every user's jobs on profiles of this name. */
    json_object_set(invocation->params, "owner", json_object_get(description, "owner"));
    return jobs_fetch(invocation, SIZE_MAX, list);
}

const struct job *jobs_find_named(struct invocation *invocation, const struct job_list *list)
{
    double number = invocation_number(invocation, "job", -1);
    for (size_t i = 0; i < list->count; i++)
        if ((double)list->jobs[i].number == number)
            return &list->jobs[i];
    if (list->records && number >= 0)
        invocation_fail(invocation, CTL_NOT_FOUND,
                        "the profile has no job %.0f; 'qremapctl jobs' lists its jobs", number);
    return NULL;
}

json_t *jobs_loss_text(double seconds, bool estimated, const struct job_figures *figures)
{
    const char *mark = estimated || job_time_is_unexplained(figures) ? "~" : "";
    return isnan(seconds) ? json_null() : json_sprintf("%s%s", mark, SECONDS(seconds));
}

void jobs_prepare_table(const struct job_list *list)
{
    for (const struct job *job = list->jobs; job < list->jobs + list->count; job++)
        json_object_set_new(
            job->record, "imbalance_text",
            jobs_loss_text(job->figures.imbalance_time, job->estimated, &job->figures));
}
