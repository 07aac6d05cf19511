/* Works out what the table of jobs shows. */
#include "ctl/view/jobs.h"

#include <math.h>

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
    {0},
};

void jobs_complete(json_t *job)
{
    double remapping = member_number(job, "remap_time");
    double total = member_number(job, "step_time") + remapping;
    double share = (member_number(job, "imbalance_time") + remapping) / total;
    print_name_owner(job);
    json_object_set_new(job, "run_time", isfinite(total) ? json_real(total) : json_null());
    json_object_set_new(job, "lost_share", isfinite(share) ? json_real(share) : json_null());
}

void jobs_prepare_table(const json_t *jobs)
{
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        bool estimated = json_is_true(json_object_get(job, "estimated"));
        struct table_buffer time =
            table_format(member_number(job, "imbalance_time"), TABLE_SECONDS);
        json_object_set_new(job, "imbalance_text",
                            json_sprintf("%s%s", estimated ? "~" : "", time.text));
    }
}
