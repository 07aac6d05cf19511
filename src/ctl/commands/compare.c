/* The command `compare`. */
#include <string.h>

#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/jobs.h"
#include "ctl/view/print.h"
#include "ctl/view/savings.h"
#include "output/text.h"

static void fetch_jobs(struct invocation *invocation, struct job_list *jobs)
{
    json_auto_t *params = json_copy(invocation->params);
    json_object_set_new(params, "limit", json_integer(1));
    json_auto_t *description = link_call(invocation, "profile.get", params);
    if (description && strcmp(member_text(description, "kind"), "remap") != 0)
        invocation_fail(invocation, CTL_FAILED,
                        "a custom profile has no jobs to compare; try 'qremapctl show'");
    jobs_of_profile(invocation, description, jobs);
}

static void print_sentences(FILE *out, const json_t *sentences)
{
    for (size_t i = 0; i < json_array_size(sentences); i++)
        text_print_paragraph(out, json_string_value(json_array_get(sentences, i)));
}

static void print_savings(struct invocation *invocation, const struct savings *savings)
{
    FILE *out = invocation->out;
    print_sentences(out, savings->findings);
    if (json_array_size(savings->rows) > 0) {
        fputc('\n', out);
        print_table(invocation, savings_columns, savings->rows, "");
    }
    if (json_array_size(savings->notes) > 0)
        fputc('\n', out);
    print_sentences(out, savings->notes);
    for (size_t i = 0; i < json_array_size(savings->next); i++) {
        fputs(i == 0 ? "\n" : "  ", out);
        text_print_paragraph(out, json_string_value(json_array_get(savings->next, i)));
    }
}

static void run_compare(struct invocation *invocation)
{
    struct job_list jobs;
    fetch_jobs(invocation, &jobs);
    struct comparison comparison;
    if (!comparison_make(&comparison, &jobs, jobs_find_named(invocation, &jobs)))
        invocation_fail(invocation, CTL_FAILED, "out of memory");
    struct savings savings = savings_describe(&comparison);
    if (invocation->status == CTL_OK && !print_as_json(invocation, savings.json))
        print_savings(invocation, &savings);
    json_decref(savings.json);
    free(comparison.rows);
    job_list_free(&jobs);
}

const struct command compare_command = {
    .name = "compare",
    ONE_PROFILE,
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
            {"job", VALUE_COUNT, NULL, "compare the jobs that have this job's ranks and steps"},
            OWNER_OPTION,
            {0},
        },
    .run = run_compare,
};
