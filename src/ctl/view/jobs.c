/* Fetches jobs, and lists them. */
#include "ctl/view/jobs.h"

#include <math.h>

#include "ctl/arguments.h"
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

struct job_list jobs_fetch(bool only_live, size_t enough)
{
    if (only_live)
        json_object_set_new(arguments.params, "live", json_true());
    struct job_list list = job_list_read(link_jobs(arguments.params, enough));
    for (size_t i = 0; i < list.count; i++)
        print_name_owner(list.jobs[i].record);
    return list;
}

struct job_list jobs_of_profile(const json_t *description)
{
    /* Without an owner, an admin would get every user's jobs on profiles of this name. */
    json_object_set(arguments.params, "owner", json_object_get(description, "owner"));
    return jobs_fetch(false, SIZE_MAX);
}

const struct job *jobs_find_named(const struct job_list *list)
{
    if (arguments.job == NOT_GIVEN)
        return NULL;
    for (size_t i = 0; i < list->count; i++)
        if ((uint64_t)list->jobs[i].number == arguments.job)
            return &list->jobs[i];
    fatal_with(CTL_NOT_FOUND, "the profile has no job %.0f; 'qremapctl jobs' lists its jobs",
               (double)arguments.job);
}

json_t *jobs_loss_text(double seconds, bool in_doubt)
{
    return isnan(seconds) ? json_null()
                          : json_sprintf("%s%s", in_doubt ? "~" : "", SECONDS(seconds));
}

const json_t *jobs_rows(const struct job_list *list)
{
    for (const struct job *job = list->jobs; job < list->jobs + list->count; job++)
        json_object_set_new(job->record, "imbalance_text",
                            jobs_loss_text(job->figures.imbalance_time, job->loads_in_doubt));
    return list->records;
}
