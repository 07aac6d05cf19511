/* Reads the common options, and turns finished evaluations into JSON cases. */
#include "sim/study.h"

#include <string.h>

#include <math.h>

#include "sim/plot.h"

enum { DEFAULT_TRAINING_RUNS = 5, MAX_TRAINING_RUNS = 1000 };
static const double MAX_COST = 1e9;
static const struct given_cost DEFAULT_COSTS[] = {{0.5, true}, {3, true}, {20, true}};
static const char *const REPORTINGS[] = {
    [REPORT_SECONDS] = "seconds", [REPORT_WORK] = "work", [REPORT_TIME] = "time", NULL};

static bool add_cost(struct option_parser *parser, const char *text, bool in_steps)
{
    struct study *study = parser->option->target;
    if (study->cost_count == STUDY_MAX_COSTS)
        return options_fail(parser, "is one too many: at most %d remap costs can be given",
                            STUDY_MAX_COSTS);
    struct given_cost *cost = &study->costs[study->cost_count++];
    cost->in_steps = in_steps;
    return options_number(parser, text, 0, MAX_COST, &cost->amount);
}

static bool add_seconds(struct option_parser *parser, const char *text)
{
    return add_cost(parser, text, false);
}

static bool add_steps(struct option_parser *parser, const char *text)
{
    return add_cost(parser, text, true);
}

void study_parse(struct study *study, struct option_parser *parser, int argc, char **argv,
                 const char *usage, const char *examples)
{
    *study = (struct study){.options.seed = 1, .training_runs = DEFAULT_TRAINING_RUNS};
    unsigned reporting = REPORT_SECONDS;
    bool help = false, neighbours = false;
    const struct option_spec shared[] = {
        {"remap-cost", "SECONDS", add_seconds, .target = study,
         .help = "what one remap costs; repeat it for more rows"},
        {"remap-steps", "N", add_steps, .target = study,
         .help = "the same, in balanced steps (default: 0.5, 3 and 20)"},
        OPTION_WORD("report", "WHAT", &reporting, REPORTINGS,
                    "what qremap is told of each step: seconds (the ranks' busy\n"
                    "times; the default), work (their particle counts), or time\n"
                    "(the step's time alone)"),
        OPTION_FLAG("no-guess", &study->options.no_guess,
                    "do not tell qremap the remap cost in advance"),
        OPTION_FLAG("basic-calls", &study->options.basic_calls,
                    "tell it neither the job's length nor when a remap is possible"),
        OPTION_FLAG("neighbours", &neighbours,
                    "ranks wait only for neighbours, so advice can come late"),
        OPTION_COUNT("training", "N", &study->training_runs, 0, MAX_TRAINING_RUNS,
                     "earlier jobs that a trained profile has seen (default: 5)"),
        OPTION_COUNT("seed", "N", &study->options.seed, 0, UINT32_MAX,
                     "seed of all random numbers (default: 1)"),
        OPTION_FLAG("json", &study->json, "print JSON, with lost seconds and remap counts"),
        {"plot", "FILE.svg", cli_read_plot, .target = &study->plot,
         .help = "draw step times and each policy's remaps, for the first row"},
        OPTION_HELP(&help),
        {0},
    };
    parser->shared = shared;
    cli_parse(parser, argc, argv);
    if (help) {
        puts(usage);
        options_print_help(parser, stdout);
        printf("\nExamples:\n%s", examples);
        cli_finish();
    }
    parser->shared = NULL;
    study->options.reporting = reporting;
    study->options.coupling = neighbours ? NEIGHBOURS : LOCKSTEP;
    if (study->cost_count == 0) {
        study->cost_count = sizeof DEFAULT_COSTS / sizeof *DEFAULT_COSTS;
        memcpy(study->costs, DEFAULT_COSTS, sizeof DEFAULT_COSTS);
    }
}

void study_begin(struct study *study, double step_seconds, size_t steps)
{
    for (size_t i = 0; i < study->cost_count; i++) {
        double seconds = study->costs[i].amount * (study->costs[i].in_steps ? step_seconds : 1);
        study->evaluations[i] = evaluation_create(seconds, study->options);
    }
    if (study->plot)
        evaluation_keep_timelines(study->evaluations[0], steps);
    if (!study->cases)
        study->cases = json_array();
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
    return policy;
}

static json_t *describe_case(const char *workload, double step_seconds,
                             const struct evaluation *evaluation)
{
    json_t *policies = json_object();
    for (enum policy_id i = NEVER; i < POLICIES; i++)
        json_object_set_new(policies, policy_names[i].key, describe_policy(evaluation, i));
    double least = evaluation->outcomes[BEST].lost;
    return json_pack("{s:s, s:f, s:o?, s:o?, s:b, s:o}", "workload", workload, "remap_cost",
                     evaluation->remap_cost, "remap_steps",
                     json_real(evaluation->remap_cost / step_seconds), "best_lost_share",
                     json_real(least / (evaluation->ideal_time + least)), "exact",
                     evaluation->exact, "policies", policies);
}

void study_record(struct study *study, const char *workload, double step_seconds,
                  const struct run *run)
{
    if (study->plot && !plot_evaluation(study->plot, workload, study->evaluations[0], run))
        _Exit(EXIT_FAILURE);
    study->plot = NULL;
    for (size_t i = 0; i < study->cost_count; i++) {
        struct evaluation *evaluation = study->evaluations[i];
        json_array_append_new(study->cases, describe_case(workload, step_seconds, evaluation));
        evaluation_destroy(evaluation);
    }
}
