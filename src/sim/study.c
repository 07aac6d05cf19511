/* Reads the common options, and turns finished evaluations into JSON cases. */
#include "sim/study.h"

#include <math.h>

#include "output/option.h"
#include "sim/memory.h"
#include "sim/plot.h"

enum { DEFAULT_TRAINING_RUNS = 5, MAX_TRAINING_RUNS = 1000 };
static const double MAX_COST = 1e9;
static const struct given_cost DEFAULT_COSTS[] = {{0.5, true}, {3, true}, {20, true}};
static const char *const REPORTINGS[] = {
    [REPORT_SECONDS] = "seconds", [REPORT_WORK] = "work", [REPORT_TIME] = "time", NULL};

const char study_options_help[] =
    "  --remap-cost SECONDS  what one remap costs; repeat it for more rows\n"
    "  --remap-steps N       the same, in balanced steps (default: 0.5, 3 and 20)\n"
    "  --report WHAT         what qremap is told of each step: seconds (the ranks' busy\n"
    "                        times; the default), work (their particle counts), or time\n"
    "                        (the step's time alone)\n"
    "  --no-guess            do not tell qremap the remap cost in advance\n"
    "  --basic-calls         tell it neither the run's length nor when a remap is possible\n"
    "  --training N          earlier runs that the warm profile has seen (default: 5)\n"
    "  --seed N              seed of all random numbers (default: 1)\n"
    "  --json                print JSON, with lost seconds and remap counts\n"
    "  --plot FILE.svg       draw step times and each policy's remaps, for the first row\n";

struct study *study_create(void)
{
    struct study *study = memory_array(1, sizeof *study);
    study->options = (struct evaluation_options){.seed = 1};
    study->training_runs = DEFAULT_TRAINING_RUNS;
    study->cases = memory_check(json_array());
    return study;
}

void study_destroy(struct study *study)
{
    json_decref(study->cases);
    free(study);
}

static bool add_cost(struct study *study, const char *name, const char *text, bool in_steps)
{
    if (study->cost_count == STUDY_MAX_COSTS) {
        text_error("at most %d remap costs can be given", STUDY_MAX_COSTS);
        return false;
    }
    struct given_cost *cost = &study->costs[study->cost_count++];
    cost->in_steps = in_steps;
    return option_number(name, text, 0, MAX_COST, &cost->amount);
}

bool study_option(struct study *study, int option, const char *argument)
{
    unsigned index;
    switch (option) {
    case 'c':
        return add_cost(study, "--remap-cost", argument, false);
    case 'C':
        return add_cost(study, "--remap-steps", argument, true);
    case 'r':
        if (!option_word("--report", argument, REPORTINGS, &index))
            return false;
        study->options.reporting = index;
        return true;
    case 'g':
        study->options.no_guess = true;
        return true;
    case 'b':
        study->options.basic_calls = true;
        return true;
    case 't':
        return option_count("--training", argument, 0, MAX_TRAINING_RUNS, &study->training_runs);
    case 's':
        return option_count("--seed", argument, 0, UINT32_MAX, &study->options.seed);
    case 'h':
        study->help = true;
        return true;
    case 'j':
        study->json = true;
        return true;
    case 'p':
        return plot_option(argument, &study->plot);
    default: /* getopt_long has said what is wrong */
        return false;
    }
}

size_t study_begin(const struct study *study, double step_seconds, size_t steps,
                   struct evaluation *evaluations[STUDY_MAX_COSTS])
{
    const struct given_cost *costs = study->cost_count ? study->costs : DEFAULT_COSTS;
    size_t count =
        study->cost_count ? study->cost_count : sizeof DEFAULT_COSTS / sizeof *DEFAULT_COSTS;
    for (size_t i = 0; i < count; i++) {
        double seconds = costs[i].amount * (costs[i].in_steps ? step_seconds : 1);
        evaluations[i] = evaluation_create(seconds, study->options);
    }
    if (study->plot)
        evaluation_keep_timelines(evaluations[0], steps);
    return count;
}

static json_t *describe_policy(const struct evaluation *evaluation, enum policy_id id)
{
    struct outcome outcome = evaluation->outcomes[id];
    /* json_real makes NULL of what is not finite, and "o?" makes null of that. */
    json_t *policy =
        json_pack("{s:o?, s:f, s:f, s:I}", "ratio", json_real(evaluation_ratio(evaluation, id)),
                  "lost_time", outcome.lost, "run_time", evaluation->ideal_time + outcome.lost,
                  "remaps", (json_int_t)outcome.remaps);
    if (id == TUNED) {
        char name[RULE_NAME_SIZE];
        rule_name(&evaluation->tuned, name);
        json_object_update_new(policy, json_pack("{s:s, s:I, s:o?}", "rule", name, "interval",
                                                 (json_int_t)evaluation->tuned.interval,
                                                 "threshold", json_real(evaluation->tuned.ratio)));
    }
    return memory_check(policy);
}

static json_t *describe_case(const char *workload, double step_seconds,
                             const struct evaluation *evaluation)
{
    json_t *policies = memory_check(json_object());
    for (enum policy_id i = NEVER; i < POLICIES; i++)
        json_object_set_new(policies, policy_names[i].key, describe_policy(evaluation, i));
    double least = evaluation->outcomes[BEST].lost;
    return memory_check(json_pack(
        "{s:s, s:f, s:o?, s:o?, s:b, s:o}", "workload", workload, "remap_cost",
        evaluation->remap_cost, "remap_steps", json_real(evaluation->remap_cost / step_seconds),
        "best_lost_share", json_real(least / (evaluation->ideal_time + least)), "exact",
        evaluation->exact, "policies", policies));
}

bool study_record(struct study *study, const char *workload, double step_seconds,
                  const struct run *run, struct evaluation **evaluations, size_t count)
{
    bool ok = !study->plot || plot_evaluation(study->plot, workload, evaluations[0], run);
    study->plot = NULL;
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(study->cases, describe_case(workload, step_seconds, evaluations[i]));
        evaluation_destroy(evaluations[i]);
    }
    return ok;
}
