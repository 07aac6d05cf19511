/* The command `compare`. */
#include <string.h>

#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/jobs.h"
#include "ctl/view/print.h"
#include "ctl/view/savings.h"
#include "output/text.h"

static json_t *fetch_jobs(struct invocation *invocation)
{
    json_t *params = json_copy(invocation->params);
    json_object_set_new(params, "limit", json_integer(1));
    json_t *description = link_call(invocation, "profile.get", params);
    if (description && strcmp(member_text(description, "kind"), "remap") != 0)
        invocation_fail(invocation, CTL_FAILED,
                        "a custom profile has no runs to compare; try 'qremapctl show'");
    json_t *jobs = jobs_of_profile(invocation, description);
    json_decref(description);
    json_decref(params);
    return jobs;
}

static void print_comparison(struct invocation *invocation, const json_t *comparison)
{
    FILE *out = invocation->out;
    print_sentences(out, json_object_get(comparison, "findings"));
    json_t *rows = savings_table(comparison);
    if (json_array_size(rows) > 0) {
        fputc('\n', out);
        print_table(invocation, savings_columns, rows, "");
    }
    json_decref(rows);
    const json_t *notes = json_object_get(comparison, "notes");
    if (json_array_size(notes) > 0)
        fputc('\n', out);
    print_sentences(out, notes);
    const json_t *next = json_object_get(comparison, "next");
    for (size_t i = 0; i < json_array_size(next); i++) {
        fputs(i == 0 ? "\n" : "  ", out);
        text_print_paragraph(out, json_string_value(json_array_get(next, i)));
    }
}

static void run_compare(struct invocation *invocation)
{
    json_t *jobs = fetch_jobs(invocation);
    const json_t *model = jobs_find_named(invocation, jobs);
    if (invocation->status == CTL_OK) {
        json_t *comparison = savings_create(jobs, model);
        if (!print_as_json(invocation, comparison))
            print_comparison(invocation, comparison);
        json_decref(comparison);
    }
    json_decref(jobs);
}

const struct command compare_command = {
    .name = "compare",
    ONE_PROFILE,
    .summary = "Measure what qremap saves against other rules",
    .help =
        "Run one input a few times as it is, and a few times with QREMAP_RULE set to never,\n"
        "every:N, threshold:N:RATIO or sar. This sets the runs side by side that have the same\n"
        "ranks and steps, and says which runs are still missing.\n"
        "\n"
        "Example:\n"
        "  for rule in qremap sar qremap sar qremap sar; do\n"
        "      QREMAP_RULE=$rule qremapctl run -- mpirun ./solver\n"
        "  done\n"
        "  qremapctl compare --user solver\n",
    .options =
        (const struct option_spec[]){
            {"job", VALUE_COUNT, NULL, "compare the runs that have this job's ranks and steps"},
            OWNER_OPTION,
            {0},
        },
    .run = run_compare,
};
