/* qremap-sim replay: every policy on a trace of a user's own application. */
#include <errno.h>
#include <string.h>

#include "sim/study.h"
#include "sim/trace/formats.h"
#include "sim/trace/trace_job.h"

static const char *const MAPPERS[] = {[TRACE_GREEDY] = "greedy", [TRACE_CURVE] = "curve", NULL};

static const char USAGE[] =
    "Usage: qremap-sim replay [OPTION...] FILE...\n"
    "Score qremap and the published remap rules on your application's measured loads.\n"
    "\n"
    "A row of a file is: step, object, seconds, and optionally the object's first rank.\n"
    "It also reads tables with a column for each object or step, DARMA vt's JSON, and\n"
    "WarpX's LoadBalanceCosts, each plain or compressed with Brotli.\n"
    "Several files without ranks are one rank each. The file - is standard input.\n";
static const char EXAMPLES[] =
    "  qremap-sim replay --ranks 64 --remap-cost 0.8 --mapper curve loads.csv\n"
    "  qremap-sim replay --remap-steps 2 --plot replay.svg data.*.json\n";

static struct trace *read_trace(struct trace_options options, char **paths)
{
    struct trace_builder builder = {.options = options};
    for (; *paths; paths++) {
        bool piped = strcmp(*paths, "-") == 0;
        FILE *in = piped ? stdin : fopen(*paths, "r");
        if (!in)
            fatal("cannot open %s: %s", *paths, strerror(errno));
        trace_read(&builder, in, piped ? "standard input" : *paths);
        if (!piped)
            fclose(in);
    }
    struct trace *trace = trace_builder_finish(&builder);
    if (options.warpx_interval != WARPX_UNKNOWN && trace->format != TRACE_WARPX)
        fatal("--warpx-interval is given, but this is no table of WarpX's");
    return trace;
}

static void print_imbalance(const struct trace *trace, const struct job *job, bool json)
{
    static const struct table_column columns[] = {
        {"step", "step", TABLE_COUNT},
        {"max", "max", TABLE_SECONDS},
        {"mean", "mean", TABLE_SECONDS},
        {"imbalance", "max/mean - 1", TABLE_NUMBER},
        {0},
    };
    json_t *rows = json_array();
    for (size_t step = 0; step < job->steps; step++) {
        struct load load = job->busy(job, 0, step);
        json_array_append_new(rows, json_pack("{s:I, s:f, s:f, s:o?}", "step",
                                              (json_int_t)trace->step_numbers[step], "max",
                                              load.max, "mean", load.mean, "imbalance",
                                              json_real(load_imbalance(load) - 1)));
    }
    cli_print(json ? NULL : columns, rows);
}

/* What was read, and what a reader of the scores should know about it. */
static void describe(const struct trace *trace, const char *mapper, bool raw_costs,
                     double step_seconds)
{
    printf("Steps: %zu. Objects: %zu", trace->steps, trace->objects);
    if (trace->movable_objects < trace->objects)
        printf(", of which %zu cannot move", trace->objects - trace->movable_objects);
    printf(". Ranks: %zu. A balanced step takes %s on average.\n"
           "The mapper is %s. Profiles were trained on this same trace, which flatters them.\n",
           trace->ranks, table_format(step_seconds, TABLE_SECONDS).text, mapper);
    if (trace->format == TRACE_WARPX && raw_costs)
        puts("WarpX's costs count as seconds. Heuristic ones are not, so give --remap-steps.");
    double span = (double)(trace->step_numbers[trace->steps - 1] - trace->step_numbers[0]);
    if (trace->steps > 1 && span >= 2 * (double)(trace->steps - 1))
        printf("Only one step in %.3g is in the trace. If it is a sample, divide remap costs by "
               "that.\n",
               span / (double)(trace->steps - 1));
    puts("");
}

static void print_scores(struct study *study, const struct trace *trace, const struct job *job,
                         const char *mapper, bool raw_costs)
{
    double step_seconds = job_balanced_time(job) / (double)job->steps;
    struct progress progress = progress_start("Training");
    for (uint64_t number = 0; number <= study->training_jobs; number++) {
        progress_update(&progress, (double)number / (double)study->training_jobs);
        study_play(study, "trace", step_seconds, job, number);
    }
    progress_finish();
    if (!study->json)
        describe(trace, mapper, raw_costs, step_seconds);
    json_t *document = json_pack(
        "{s:{s:I, s:I, s:I, s:I, s:I, s:f}, s:s}", "trace", "rows", (json_int_t)trace->rows,
        "steps", (json_int_t)trace->steps, "objects", (json_int_t)trace->objects,
        "unmovable_objects", (json_int_t)(trace->objects - trace->movable_objects), "ranks",
        (json_int_t)trace->ranks, "step_time", step_seconds, "mapper", mapper);
    results_print(study, document);
}

void replay_command(int argc, char **argv)
{
    struct trace_options reading = {.max_rows = TRACE_MAX_ROWS, .warpx_interval = WARPX_UNKNOWN};
    unsigned mapper = TRACE_GREEDY;
    uint64_t remap_period = 1;
    bool imbalance = false;
    const struct option_spec options[] = {
        OPTION_WORD("mapper", "KIND", &mapper, MAPPERS,
                    "how a remap places the objects: greedy (longest first; the\n"
                    "default), or curve (cuts them in their order)"),
        OPTION_COUNT("remap-period", "N", &remap_period, 1, TRACE_MAX_ROWS,
                     "a remap is possible only after every N steps"),
        OPTION_COUNT("ranks", "N", &reading.ranks, 1, TRACE_MAX_RANKS,
                     "how many ranks there are, if the files do not tell"),
        OPTION_FLAG("local-ids", &reading.local_ids, "each rank numbers its own objects"),
        OPTION_COUNT("warpx-interval", "N", &reading.warpx_interval, 0, INT32_MAX,
                     "algo.load_balance_intervals of a WarpX job with timers,\n"
                     "whose costs are running sums; 0 takes them as they are"),
        OPTION_FLAG("imbalance", &imbalance,
                    "only print each step's loads under the first mapping"),
        {0},
    };
    struct study study = {.scored_jobs = 1};
    char **paths = study_parse(&study, options, argc, argv, USAGE, EXAMPLES);
    if (!*paths || (imbalance && study.plot))
        fatal_usage("%s; see qremap-sim replay --help",
                    *paths ? "--imbalance draws no --plot" : "replay needs a trace file");

    struct trace *trace = read_trace(reading, paths);
    struct job *job = trace_job_create(trace, mapper);
    job->remap_period = remap_period;
    if (imbalance)
        print_imbalance(trace, job, study.json);
    else
        print_scores(&study, trace, job, MAPPERS[mapper],
                     reading.warpx_interval == 0 || reading.warpx_interval == WARPX_UNKNOWN);
    trace_job_destroy(job);
    trace_destroy(trace);
}
