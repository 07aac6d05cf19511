#include "sim/study.h"

#include <string.h>

#include "sim/plot.h"

enum { DEFAULT_COSTS = 3, DEFAULT_TRAINING_JOBS = 5, MAX_TRAINING_JOBS = 1000 };
static const double MAX_COST = 1e9;
static const char *const REPORTINGS[] = {
    [REPORT_SECONDS] = "seconds", [REPORT_WORK] = "work", [REPORT_TIME] = "time", NULL};

static bool add_cost(struct option_parser *parser, const char *text)
{
    struct study *study = parser->option->target;
    if (study->cost_count == STUDY_MAX_COSTS)
        return options_fail(parser, "is one too many: at most %d remap costs can be given",
                            STUDY_MAX_COSTS);
    struct given_cost *cost = &study->costs[study->cost_count++];
    cost->in_steps = strcmp(parser->option->name, "remap-steps") == 0;
    return options_number(parser, text, 0, MAX_COST, &cost->amount);
}

char **study_parse(struct study *study, const struct option_spec *options, int argc, char **argv,
                   const char *usage, const char *examples)
{
    *study = (struct study){.scored_jobs = study->scored_jobs,
                            .training_jobs = DEFAULT_TRAINING_JOBS,
                            .costs = {{0.5, true}, {3, true}, {20, true}},
                            .options.seed = 1};
    bool help = false;
    const struct option_spec shared[] = {
        {"remap-cost", "SECONDS", add_cost, .target = study,
         .help = "what one remap costs; repeat it for more rows"},
        {"remap-steps", "N", add_cost, .target = study,
         .help = "the same, in balanced steps (default: 0.5, 3 and 20)"},
        OPTION_WORD("report", "WHAT", &study->options.reporting, REPORTINGS,
                    "what qremap is told of each step: seconds (the ranks' busy\n"
                    "times; the default), work (their particle counts), or time\n"
                    "(the step's time alone)"),
        OPTION_FLAG("no-guess", &study->no_guess, "do not tell qremap the remap cost in advance"),
        OPTION_FLAG("basic-calls", &study->options.basic_calls,
                    "tell it neither the job's length nor when a remap is possible"),
        OPTION_FLAG("neighbours", &study->options.neighbours,
                    "ranks wait only for neighbours, so advice can come late"),
        OPTION_COUNT("training", "N", &study->training_jobs, 0, MAX_TRAINING_JOBS,
                     "earlier jobs that a trained profile has seen (default: 5)"),
        OPTION_COUNT("seed", "N", &study->options.seed, 0, UINT32_MAX,
                     "seed of all random numbers (default: 1)"),
        OPTION_FLAG("json", &study->json, "print JSON, with lost seconds and remap counts"),
        {"plot", "FILE.svg", cli_read_plot, .target = &study->plot,
         .help = "draw step times and each policy's remaps, for the first row"},
        OPTION_HELP(&help),
        {0},
    };
    struct option_parser parser = {.options = options, .shared = shared};
    cli_parse(&parser, argc, argv);
    if (help) {
        puts(usage);
        options_print_help(&parser, stdout);
        printf("\nExamples:\n%s", examples);
        cli_finish();
    }
    study->cost_count = study->cost_count ? study->cost_count : DEFAULT_COSTS;
    return parser.operands;
}

static void score(struct study *study, size_t cost, const char *workload, const struct job *job,
                  bool is_last)
{
    struct evaluation *evaluation = &study->evaluations[cost];
    struct step_record *timelines =
        is_last && study->plot ? memory_array(POLICIES * job->steps, sizeof *timelines) : NULL;
    struct text label = text_format("Remap cost %zu of %zu", cost + 1, study->cost_count);
    struct progress progress = progress_start(label.text);
    evaluation_score(evaluation, job, timelines, &progress);
    study->inexact |= evaluation->inexact;
    if (timelines) {
        plot_job(study->plot, workload, job, evaluation->remap_cost, timelines);
        study->plot = NULL;
        free(timelines);
    }
}

void study_play(struct study *study, const char *workload, double step_seconds,
                const struct job *job, uint64_t number)
{
    study->cases = study->cases ? study->cases : json_array();
    bool is_last = number + 1 == study->training_jobs + study->scored_jobs;
    for (size_t i = 0; i < study->cost_count; i++) {
        struct evaluation *evaluation = &study->evaluations[i];
        if (number == 0) {
            double seconds = study->costs[i].amount * (study->costs[i].in_steps ? step_seconds : 1);
            *evaluation = (struct evaluation){.remap_cost = seconds, .options = study->options};
            evaluation->options.remap_cost = study->no_guess ? 0 : seconds;
        }
        if (number < study->training_jobs)
            evaluation_train(evaluation, job);
        else
            score(study, i, workload, job, is_last);
        if (is_last)
            json_array_append_new(study->cases,
                                  evaluation_finish(evaluation, workload, step_seconds));
    }
}
