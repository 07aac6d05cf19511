/* qremap-sim compare: every policy on the built-in workload models. */
#include <assert.h>
#include <string.h>

#include "sim/models/model.h"
#include "sim/study.h"

enum { DEFAULT_JOBS = 5, MAX_JOBS = 1000, MAX_MODELS = 64 };

static const char USAGE[] =
    "Usage: qremap-sim compare [OPTION...] [MODEL... | tuning | held-out]\n"
    "Score qremap and the published remap rules on built-in workload models (default: all).\n";
static const char EXAMPLES[] =
    "  qremap-sim compare\n"
    "  qremap-sim compare dam-break --remap-steps 3 --plot dam-break.svg\n";

struct choice {
    const struct workload_model *models[MAX_MODELS];
    size_t count;
};

/* Adds the models of a set that the name stands for, each once. NULL stands for all. */
static bool choose(struct choice *choice, const char *name, const char *set,
                   const struct workload_model *model)
{
    bool found = false;
    for (; model->name; model++) {
        if (name && strcmp(name, set) != 0 && strcmp(name, model->name) != 0)
            continue;
        found = true;
        size_t i = 0;
        while (i < choice->count && choice->models[i] != model)
            i++;
        assert(i < MAX_MODELS);
        choice->models[i] = model;
        choice->count += i == choice->count;
    }
    return found;
}

static void list_models(const struct choice *choice, bool json)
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
    for (size_t i = 0; i < choice->count; i++) {
        const struct workload_model *model = choice->models[i];
        json_array_append_new(
            rows, json_pack("{s:s, s:I, s:I, s:f, s:s}", "name", model->name, "steps",
                            (json_int_t)model->steps, "ranks", (json_int_t)model->ranks,
                            "step_time", model->step_seconds, "description", model->description));
    }
    cli_print(json ? NULL : columns, rows);
}

static void score_models(const struct choice *choice, struct study *study)
{
    struct progress progress = progress_start("Comparing");
    uint64_t jobs = study->training_jobs + study->scored_jobs;
    for (size_t i = 0; i < choice->count; i++) {
        const struct workload_model *model = choice->models[i];
        for (uint64_t number = 0; number < jobs; number++) {
            /* The scored jobs stay the same however much training comes before them. */
            struct random seeds = {(study->options.seed << 32) + number - study->training_jobs};
            struct job *job = model_job_create(model, random_bits(&seeds));
            study_play(study, model->name, model->step_seconds, job, number);
            model_job_destroy(job);
            progress_update(&progress,
                            (double)(i * jobs + number + 1) / (double)(choice->count * jobs));
        }
    }
    progress_finish();
    results_print(study, json_pack("{s:I}", "runs", (json_int_t)study->scored_jobs));
}

void compare_command(int argc, char **argv)
{
    struct study study = {.scored_jobs = DEFAULT_JOBS};
    bool list = false;
    const struct option_spec options[] = {
        OPTION_FLAG("list", &list, "describe the models"),
        OPTION_COUNT("runs", "N", &study.scored_jobs, 1, MAX_JOBS,
                     "scored jobs of each model (default: 5)"),
        {0},
    };
    char **name = study_parse(&study, options, argc, argv, USAGE, EXAMPLES);
    struct choice choice = {0};
    do {
        bool found = choose(&choice, *name, "tuning", models_for_tuning);
        if (!choose(&choice, *name, "held-out", models_held_out) && !found)
            fatal_usage("there is no model '%s'; see qremap-sim compare --list", *name);
    } while (*name && *++name);
    if (list)
        list_models(&choice, study.json);
    else
        score_models(&choice, &study);
}
