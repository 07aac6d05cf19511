/* qremap-sim compare: every policy on the built-in workload models. */
#include <assert.h>
#include <string.h>

#include "output/table.h"
#include "sim/commands.h"
#include "sim/memory.h"
#include "sim/models/model.h"
#include "sim/results.h"

enum { DEFAULT_RUNS = 5, MAX_RUNS = 1000, MAX_MODELS = 64 };

struct comparison {
    struct study *study;
    uint64_t runs;
    bool list;
    const struct workload_model *models[MAX_MODELS];
    size_t model_count;
};

static const struct {
    const char *name;
    const struct workload_model *models;
} SETS[] = {{"tuning", models_for_tuning}, {"held-out", models_held_out}};
enum { SET_COUNT = sizeof SETS / sizeof *SETS };

static const char USAGE[] =
    "Usage: qremap-sim compare [OPTION...] [MODEL... | tuning | held-out]\n"
    "Score qremap and the published remap rules on built-in workload models (default: all).\n";
static const char EXAMPLES[] =
    "  qremap-sim compare\n"
    "  qremap-sim compare dam-break --remap-steps 3 --plot dam-break.svg\n";

static void choose(struct comparison *comparison, const struct workload_model *model)
{
    for (size_t i = 0; i < comparison->model_count; i++)
        if (comparison->models[i] == model)
            return;
    assert(comparison->model_count < MAX_MODELS);
    comparison->models[comparison->model_count++] = model;
}

/* Takes the name of a model or of a set, or NULL for all. */
static bool choose_named(struct comparison *comparison, const char *name)
{
    bool found = false;
    for (size_t set = 0; set < SET_COUNT; set++) {
        for (const struct workload_model *model = SETS[set].models; model->name; model++) {
            if (!name || strcmp(name, SETS[set].name) == 0 || strcmp(name, model->name) == 0) {
                choose(comparison, model);
                found = true;
            }
        }
    }
    if (!found)
        text_error("there is no model '%s'; see qremap-sim compare --list", name);
    return found;
}

static bool list_models(const struct comparison *comparison)
{
    static const struct table_column columns[] = {
        {"name", "model", TABLE_TEXT},
        {"steps", "steps", TABLE_COUNT},
        {"ranks", "ranks", TABLE_COUNT},
        {"step_time", "step", TABLE_SECONDS},
        {"description", "what happens", TABLE_TEXT},
        {0},
    };
    json_t *rows = memory_check(json_array());
    for (size_t i = 0; i < comparison->model_count; i++) {
        const struct workload_model *model = comparison->models[i];
        json_array_append_new(
            rows, json_pack("{s:s, s:I, s:I, s:f, s:s}", "name", model->name, "steps",
                            (json_int_t)model->steps, "ranks", (json_int_t)model->ranks,
                            "step_time", model->step_seconds, "description", model->description));
    }
    bool ok = comparison->study->json ? table_print_json(stdout, rows)
                                      : table_print(stdout, columns, rows);
    json_decref(rows);
    return ok;
}

/* The scored runs stay the same however much training comes before them. */
static uint64_t run_seed(const struct study *study, uint64_t number)
{
    struct random random = {(study->options.seed << 32) + number - study->training_runs};
    return random_bits(&random);
}

static bool score_model(const struct comparison *comparison, size_t index,
                        struct progress *progress)
{
    struct study *study = comparison->study;
    const struct workload_model *model = comparison->models[index];
    struct evaluation *evaluations[STUDY_MAX_COSTS];
    size_t count = study_begin(study, model->step_seconds, model->steps, evaluations);
    uint64_t runs = study->training_runs + comparison->runs;
    bool ok = true;
    for (uint64_t number = 0; number < runs; number++) {
        struct run *run = model_run_create(model, run_seed(study, number));
        for (size_t i = 0; i < count; i++) {
            if (number < study->training_runs)
                evaluation_train(evaluations[i], run);
            else
                evaluation_score(evaluations[i], run, NULL);
        }
        if (number + 1 == runs)
            ok = study_record(study, model->name, model->step_seconds, run, evaluations, count);
        model_run_destroy(run);
        progress_update(progress, ((double)index + (double)(number + 1) / (double)runs) /
                                      (double)comparison->model_count);
    }
    return ok;
}

static bool score_models(const struct comparison *comparison)
{
    struct progress progress = progress_start("Comparing");
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->model_count; i++)
        ok = score_model(comparison, i, &progress);
    progress_finish(&progress);

    json_t *document = memory_check(json_pack("{s:I}", "runs", (json_int_t)comparison->runs));
    ok = ok && results_print(comparison->study, document);
    json_decref(document);
    return ok;
}

static bool parse(struct comparison *comparison, int argc, char **argv)
{
    const struct option_spec options[] = {
        OPTION_FLAG("list", &comparison->list, "describe the models"),
        OPTION_COUNT("runs", "N", &comparison->runs, 1, MAX_RUNS,
                     "scored runs of each model (default: 5)"),
        {0},
    };
    struct option_parser parser = {.options = options};
    bool ok = study_parse(comparison->study, &parser, argc, argv, USAGE, EXAMPLES);
    if (parser.operand_count == 0)
        choose_named(comparison, NULL);
    for (int i = 0; ok && i < parser.operand_count; i++)
        ok = choose_named(comparison, parser.operands[i]);
    return ok;
}

int compare_command(int argc, char **argv)
{
    struct comparison comparison = {.study = study_create(), .runs = DEFAULT_RUNS};
    int status = EXIT_SUCCESS;
    if (!parse(&comparison, argc, argv))
        status = EXIT_USAGE;
    else if (!comparison.study->help &&
             !(comparison.list ? list_models(&comparison) : score_models(&comparison)))
        status = EXIT_FAILURE;
    study_destroy(comparison.study);
    return status;
}
