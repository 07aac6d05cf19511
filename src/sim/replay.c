/* qremap-sim replay: every policy on a trace of a user's own application. */
#include <errno.h>
#include <string.h>

#include "output/option.h"
#include "output/table.h"
#include "sim/commands.h"
#include "sim/memory.h"
#include "sim/results.h"
#include "sim/trace/trace_limits.h"
#include "sim/trace/trace_run.h"

struct replay {
    struct study *study;
    struct trace_options trace_options;
    bool imbalance;
};

static void print_help(void)
{
    printf("Usage: qremap-sim replay [OPTION...] FILE...\n"
           "Score qremap and the published remap rules on your application's measured loads.\n"
           "\n"
           "A row of a file is: step, object, seconds, and optionally the object's first rank.\n"
           "Several files without ranks are one rank each. The file - is standard input.\n"
           "\n"
           "  --ranks N             how many ranks there are, if the files do not tell\n"
           "  --local-ids           each rank numbers its own objects\n"
           "  --imbalance           only print each step's loads under the first mapping\n"
           "%s\n"
           "Examples:\n"
           "  qremap-sim replay --ranks 64 --remap-cost 0.8 loads.csv\n"
           "  qremap-sim replay --remap-steps 2 --plot replay.svg rank*.csv\n",
           study_options_help);
}

static bool add_file(struct trace_reader *reader, const char *path, struct trace_error *error)
{
    bool piped = strcmp(path, "-") == 0;
    FILE *in = piped ? stdin : fopen(path, "r");
    if (!in)
        return trace_fail(error, "cannot open %s: %s", path, strerror(errno));
    struct progress progress = progress_start("Reading");
    bool ok = trace_reader_add(reader, in, piped ? "standard input" : path, &progress);
    progress_finish(&progress);
    if (!piped)
        fclose(in);
    return ok;
}

static struct trace *read_trace(struct trace_options options, char **paths)
{
    struct trace_error error;
    struct trace_reader *reader = trace_reader_create(options, &error);
    bool ok = true;
    for (; ok && *paths; paths++)
        ok = add_file(reader, *paths, &error);
    struct trace *trace = ok ? trace_reader_finish(reader) : NULL;
    trace_reader_destroy(reader);
    if (!trace)
        text_error("%s", error.message);
    return trace;
}

static bool print_imbalance(const struct trace *trace, const struct run *run, bool json)
{
    static const struct table_column columns[] = {
        {"step", "step", TABLE_COUNT},
        {"max", "max", TABLE_SECONDS},
        {"mean", "mean", TABLE_SECONDS},
        {"imbalance", "max/mean - 1", TABLE_NUMBER},
        {0},
    };
    json_t *rows = memory_check(json_array());
    for (size_t step = 0; step < run->steps; step++) {
        struct load load = run->busy(run, 0, step);
        json_array_append_new(
            rows,
            memory_check(json_pack("{s:I, s:f, s:f, s:o?}", "step",
                                   (json_int_t)trace->step_numbers[step], "max", load.max, "mean",
                                   load.mean, "imbalance", json_real(load_imbalance(load) - 1))));
    }
    bool ok = json ? table_print_json(stdout, rows) : table_print(stdout, columns, rows);
    json_decref(rows);
    return ok;
}

static bool score_trace(struct study *study, const struct run *run, double step_seconds)
{
    struct evaluation *evaluations[STUDY_MAX_COSTS];
    size_t count = study_begin(study, step_seconds, run->steps, evaluations);
    for (size_t i = 0; i < count; i++) {
        char label[64];
        snprintf(label, sizeof label, "Remap cost %zu of %zu", i + 1, count);
        struct progress progress = progress_start(label);
        for (uint64_t number = 0; number < study->training_runs; number++) {
            progress_update(&progress, 0);
            evaluation_train(evaluations[i], run);
        }
        evaluation_score(evaluations[i], run, &progress);
        progress_finish(&progress);
    }
    return study_record(study, "trace", step_seconds, run, evaluations, count);
}

static bool print_scores(struct study *study, const struct trace *trace, const struct run *run)
{
    double step_seconds = run_total(run, run->balanced) / (double)run->steps;
    if (!score_trace(study, run, step_seconds))
        return false;
    if (!study->json)
        printf("Steps: %zu. Objects: %zu. Ranks: %zu. A balanced step takes %s on average.\n"
               "The warm profile was trained on this same trace, which flatters it.\n\n",
               trace->steps, trace->objects, trace->ranks,
               table_format(step_seconds, TABLE_SECONDS).text);
    json_t *document = memory_check(
        json_pack("{s:{s:I, s:I, s:I, s:I, s:f}}", "trace", "rows", (json_int_t)trace->rows,
                  "steps", (json_int_t)trace->steps, "objects", (json_int_t)trace->objects, "ranks",
                  (json_int_t)trace->ranks, "step_time", step_seconds));
    bool ok = results_print(study, document);
    json_decref(document);
    return ok;
}

static bool replay_files(const struct replay *replay, char **paths)
{
    struct trace *trace = read_trace(replay->trace_options, paths);
    if (!trace)
        return false;
    struct run *run = trace_run_create(trace);
    bool ok = replay->imbalance ? print_imbalance(trace, run, replay->study->json)
                                : print_scores(replay->study, trace, run);
    trace_run_destroy(run);
    trace_destroy(trace);
    return ok;
}

static bool parse(struct replay *replay, int argc, char **argv)
{
    static const struct option options[] = {STUDY_OPTIONS,
                                            {"ranks", required_argument, NULL, 'n'},
                                            {"local-ids", no_argument, NULL, 'l'},
                                            {"imbalance", no_argument, NULL, 'i'},
                                            {0}};
    bool ok = true;
    for (int option; ok && (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'n')
            ok = option_count("--ranks", optarg, 1, TRACE_MAX_RANKS, &replay->trace_options.ranks);
        else if (option == 'l')
            replay->trace_options.local_ids = true;
        else if (option == 'i')
            replay->imbalance = true;
        else
            ok = study_option(replay->study, option, optarg);
    }
    if (ok && !replay->study->help &&
        (optind == argc || (replay->imbalance && replay->study->plot))) {
        text_error("%s; see qremap-sim replay --help",
                   optind == argc ? "replay needs a trace file" : "--imbalance draws no --plot");
        return false;
    }
    return ok;
}

int replay_command(int argc, char **argv)
{
    struct replay replay = {.study = study_create()};
    int status = EXIT_SUCCESS;
    if (!parse(&replay, argc, argv))
        status = EXIT_USAGE;
    else if (replay.study->help)
        print_help();
    else if (!replay_files(&replay, argv + optind))
        status = EXIT_FAILURE;
    study_destroy(replay.study);
    return status;
}
