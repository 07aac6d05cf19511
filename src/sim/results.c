/* Sums up a study's cases and lays them out as tables. */
#include "sim/results.h"

#include <math.h>

enum { LEADING_COLUMNS = 3 };

static json_t *policy_of(const json_t *row, enum policy_id id)
{
    return json_object_get(json_object_get(row, "policies"), policy_names[id].key);
}

static double ratio_of(const json_t *row, enum policy_id id)
{
    const json_t *ratio = json_object_get(policy_of(row, id), "ratio");
    return json_is_number(ratio) ? json_number_value(ratio) : INFINITY;
}

static json_t *summarise(const json_t *cases)
{
    json_t *means = json_object(), *worsts = json_object();
    size_t count = json_array_size(cases);
    for (enum policy_id id = NEVER; id < POLICIES; id++) {
        double logs = 0, worst = 0;
        for (size_t i = 0; i < count; i++) {
            double ratio = ratio_of(json_array_get(cases, i), id);
            logs += log(ratio);
            worst = fmax(worst, ratio);
        }
        const char *key = policy_names[id].key;
        json_object_set_new(means, key,
                            json_pack("{s:o?}", "ratio", json_real(exp(logs / (double)count))));
        json_object_set_new(worsts, key, json_pack("{s:o?}", "ratio", json_real(worst)));
    }
    return json_pack("{s:o, s:o}", "geometric_mean", means, "worst", worsts);
}

static void add_summary_row(json_t *rows, const char *title, const json_t *summary, const char *key)
{
    json_array_append_new(rows, json_pack("{s:s, s:s, s:s, s:O}", "workload", title, "remap_steps",
                                          "", "best_lost_share", "", "policies",
                                          json_object_get(summary, key)));
}

static void print_ratios(json_t *cases, const json_t *summary)
{
    struct table_column columns[LEADING_COLUMNS + POLICIES + 1] = {
        {"workload", "workload", TABLE_TEXT},
        {"remap_steps", "cost", TABLE_NUMBER},
        {"best_lost_share", "loss", TABLE_PERCENT},
    };
    char keys[POLICIES][32];
    for (enum policy_id i = NEVER; i < POLICIES; i++) {
        snprintf(keys[i], sizeof keys[i], "policies.%s.ratio", policy_names[i].key);
        columns[LEADING_COLUMNS + i] =
            (struct table_column){keys[i], policy_names[i].key, TABLE_RATIO};
    }
    json_t *rows = json_copy(cases);
    if (json_array_size(cases) > 1) {
        add_summary_row(rows, "geometric mean", summary, "geometric_mean");
        add_summary_row(rows, "worst", summary, "worst");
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
                              json_pack("{s:s, s:s, s:O}", "key", policy_names[i].key, "title",
                                        policy_names[i].title, "outcome", policy_of(only_case, i)));
    puts("\nTotals over the scored jobs:\n");
    cli_print(columns, rows);
    printf("\nTo run under the tuned rule, set QREMAP_RULE=%s\n",
           json_string_value(json_object_get(policy_of(only_case, TUNED), "rule")));
}

static bool all_exact(const json_t *cases)
{
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (!json_is_true(json_object_get(json_array_get(cases, i), "exact")))
            return false;
    return true;
}

void results_print(const struct study *study, json_t *document)
{
    json_t *summary = summarise(study->cases);
    json_object_set_new(document, "cases", study->cases);
    json_object_set_new(document, "summary", summary);
    if (study->json) {
        cli_print(NULL, document);
        return;
    }
    print_ratios(study->cases, summary);
    if (json_array_size(study->cases) == 1)
        print_details(json_array_get(study->cases, 0));
    if (!all_exact(study->cases))
        puts("\nThe job is too long to search every schedule: \"best\" is the best one found.");
    json_decref(document);
}
