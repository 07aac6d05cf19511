/* The command `compare`. */
#include <string.h>

#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/jobs.h"
#include "ctl/view/print.h"
#include "ctl/view/savings.h"

static struct job_list fetch_jobs(void)
{
    json_auto_t *params = json_copy(arguments.params);
    json_object_set_new(params, "limit", json_integer(1));
    json_auto_t *description = link_call("profile.get", params);
    if (strcmp(member_text(description, "kind"), "remap") != 0)
        fatal("a custom profile has no jobs to compare; try 'qremapctl show'");
    return jobs_of_profile(description);
}

static void print_savings(const json_t *savings)
{
    const json_t *rows = json_object_get(savings, "methods");
    print_paragraphs(json_object_get(savings, "findings"), "", "");
    if (json_array_size(rows) > 0) {
        putchar('\n');
        table_print(stdout, savings_columns, rows);
    }
    print_paragraphs(json_object_get(savings, "notes"), "\n", "");
    print_paragraphs(json_object_get(savings, "next"), "\n", "  ");
}

static void run_compare(void)
{
    struct job_list jobs = fetch_jobs();
    json_auto_t *savings = savings_create(&jobs, jobs_find_named(&jobs));
    if (!print_as_json(savings))
        print_savings(savings);
    job_list_free(&jobs);
}

const struct command compare_command = {
    .name = "compare",
    .operands = "PROFILE",
    .summary = "Measure what qremap saves against other rules",
    .help =
        "Run one input a few times as it is, and a few times with QREMAP_RULE set to own, never,\n"
        "every:N, threshold:N:RATIO or sar. Jobs with the same ranks and steps are compared, with\n"
        "a row for each rule and each QREMAP_SETTING. It says which jobs are still missing.\n"
        "\n"
        "Example:\n"
        "  for rule in qremap sar qremap sar qremap sar; do\n"
        "      QREMAP_RULE=$rule qremapctl run -- mpirun ./solver\n"
        "  done\n"
        "  qremapctl compare --user solver\n",
    .options =
        (const struct option_spec[]){
            JOB_OPTION("compare the jobs that have this job's ranks and steps"),
            OWNER_OPTION,
            {0},
        },
    .run = run_compare,
};
