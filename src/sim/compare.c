/* qremap-sim compare: every policy on the built-in workload models. */
#include <assert.h>
#include <string.h>

#include "sim/models/model.h"
#include "sim/results.h"

enum { DEFAULT_RUNS = 5, MAX_RUNS = 1000, MAX_MODELS = 64 };

struct comparison {
    struct study study;
    uint64_t runs;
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
static void choose_named(struct comparison *comparison, const char *name)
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
        fatal_usage("there is no model '%s'; see qremap-sim compare --list", name);
}

static void list_models(const struct comparison *comparison)
{
    static const struct table_column columns[] = {
        {"name", "model", TABLE_TEXT},
        {"steps", "steps", TABLE_COUNT},
        {"ranks", "ranks", TABLE_COUNT},
        {"step_time", "step", TABLE_SECONDS},
        {"description", "what happens", TABLE_TEXT},
        {0},
    };
    json_t *rows = json_array();
    for (size_t i = 0; i < comparison->model_count; i++) {
        const struct workload_model *model = comparison->models[i];
        json_array_append_new(
            rows, json_pack("{s:s, s:I, s:I, s:f, s:s}", "name", model->name, "steps",
                            (json_int_t)model->steps, "ranks", (json_int_t)model->ranks,
                            "step_time", model->step_seconds, "description", model->description));
    }
    cli_print(comparison->study.json ? NULL : columns, rows);
}

/* The scored runs stay the same however much training comes before them. */
static uint64_t run_seed(const struct study *study, uint64_t number)
{
    struct random random = {(study->options.seed << 32) + number - study->training_runs};
    return random_bits(&random);
}

static void score_model(struct comparison *comparison, size_t index, struct progress *progress)
{
    struct study *study = &comparison->study;
    const struct workload_model *model = comparison->models[index];
    study_begin(study, model->step_seconds, model->steps);
    uint64_t runs = study->training_runs + comparison->runs;
    for (uint64_t number = 0; number < runs; number++) {
        struct run *run = model_run_create(model, run_seed(study, number));
        for (size_t i = 0; i < study->cost_count; i++) {
            if (number < study->training_runs)
                evaluation_train(study->evaluations[i], run);
            else
                evaluation_score(study->evaluations[i], run, NULL);
        }
        if (number + 1 == runs)
            study_record(study, model->name, model->step_seconds, run);
        model_run_destroy(run);
        progress_update(progress, ((double)index + (double)(number + 1) / (double)runs) /
                                      (double)comparison->model_count);
    }
}

static void score_models(struct comparison *comparison)
{
    struct progress progress = progress_start("Comparing");
    for (size_t i = 0; i < comparison->model_count; i++)
        score_model(comparison, i, &progress);
    progress_finish();
    results_print(&comparison->study, json_pack("{s:I}", "runs", (json_int_t)comparison->runs));
}

void compare_command(int argc, char **argv)
{
    struct comparison comparison = {.runs = DEFAULT_RUNS};
    bool list = false;
    const struct option_spec options[] = {
        OPTION_FLAG("list", &list, "describe the models"),
        OPTION_COUNT("runs", "N", &comparison.runs, 1, MAX_RUNS,
                     "scored jobs of each model (default: 5)"),
        {0},
    };
    struct option_parser parser = {.options = options};
    study_parse(&comparison.study, &parser, argc, argv, USAGE, EXAMPLES);
    if (parser.operand_count == 0)
        choose_named(&comparison, NULL);
    for (int i = 0; i < parser.operand_count; i++)
        choose_named(&comparison, parser.operands[i]);
    if (list)
        list_models(&comparison);
    else
        score_models(&comparison);
}
