/* Sums up a study's cases and lays them out as tables. */
#include <math.h>

#include "sim/study.h"

enum { LEADING_COLUMNS = 3 };

static json_t *policy_of(const json_t *row, enum policy_id id)
{
    return json_object_get(json_object_get(row, "policies"), policies[id].key);
}

/* Sets each policy's geometric mean and worst ratio. */
static void summarise(const json_t *cases, json_t *means, json_t *worsts)
{
    size_t count = json_array_size(cases);
    for (enum policy_id id = NEVER; id < POLICIES; id++) {
        double logs = 0, worst = 0;
        for (size_t i = 0; i < count; i++) {
            const json_t *value = json_object_get(policy_of(json_array_get(cases, i), id), "ratio");
            double ratio = json_is_null(value) ? INFINITY : json_number_value(value);
            logs += log(ratio);
            worst = fmax(worst, ratio);
        }
        json_object_set_new(means, policies[id].key,
                            json_pack("{s:o?}", "ratio", json_real(exp(logs / (double)count))));
        json_object_set_new(worsts, policies[id].key,
                            json_pack("{s:o?}", "ratio", json_real(worst)));
    }
}

static void add_summary_row(json_t *rows, const char *title, json_t *ratios)
{
    json_array_append_new(rows, json_pack("{s:s, s:s, s:s, s:O}", "workload", title, "remap_steps",
                                          "", "best_lost_share", "", "policies", ratios));
}

static void print_ratios(json_t *cases, json_t *means, json_t *worsts)
{
    struct table_column columns[LEADING_COLUMNS + POLICIES + 1] = {
        {"workload", "workload", TABLE_TEXT},
        {"remap_steps", "cost", TABLE_NUMBER},
        {"best_lost_share", "loss", TABLE_PERCENT},
    };
    char keys[POLICIES][32];
    for (enum policy_id i = NEVER; i < POLICIES; i++) {
        snprintf(keys[i], sizeof keys[i], "policies.%s.ratio", policies[i].key);
        columns[LEADING_COLUMNS + i] = (struct table_column){keys[i], policies[i].key, TABLE_RATIO};
    }
    json_t *rows = json_copy(cases);
    if (json_array_size(cases) > 1) {
        add_summary_row(rows, "geometric mean", means);
        add_summary_row(rows, "worst", worsts);
    }
    puts("Time lost to waiting and remapping, over that of the best schedule without weights.\n"
         "Cost: one remap, in balanced steps. Loss: the share of run time that this schedule "
         "loses.\n");
    cli_print(columns, rows);
}

static void print_details(const json_t *only_case)
{
    static const struct table_column columns[] = {
        {"key", "policy", TABLE_TEXT},
        {"title", "", TABLE_TEXT},
        {"outcome.run_time", "run time", TABLE_SECONDS},
        {"outcome.lost_time", "lost", TABLE_SECONDS},
        {"outcome.remaps", "remaps", TABLE_COUNT},
        {0},
    };
    json_t *rows = json_array();
    for (enum policy_id i = NEVER; i < POLICIES; i++)
        json_array_append_new(rows,
                              json_pack("{s:s, s:s, s:O}", "key", policies[i].key, "title",
                                        policies[i].title, "outcome", policy_of(only_case, i)));
    puts("\nTotals over the scored jobs:\n");
    cli_print(columns, rows);
    printf("\nTo run under the tuned rule, set QREMAP_RULE=%s\n",
           json_string_value(json_object_get(policy_of(only_case, TUNED), "rule")));
}

void results_print(const struct study *study, json_t *document)
{
    json_t *means = json_object(), *worsts = json_object();
    summarise(study->cases, means, worsts);
    json_object_update_new(document,
                           json_pack("{s:o, s:{s:o, s:o}}", "cases", study->cases, "summary",
                                     "geometric_mean", means, "worst", worsts));
    if (study->json) {
        cli_print(NULL, document);
        return;
    }
    print_ratios(study->cases, means, worsts);
    if (json_array_size(study->cases) == 1)
        print_details(json_array_get(study->cases, 0));
    if (study->inexact)
        puts("\nThe job is too long to search every schedule: \"best\" is the best one found.");
    json_decref(document);
}
