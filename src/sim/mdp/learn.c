/* qremap-sim learn: runs the real learner on a known MDP, and reports its error against Q*. */
#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "sim/mdp/bellman.h"
#include "sim/mdp/curve.h"
#include "sim/mdp/problem.h"

#define DEFAULT_UPDATES 1000000
#define MAX_DELAY 1000

enum bounds { BOUNDS_GROWING, BOUNDS_FIXED, BOUNDS_NONE, BOUNDS_KINDS };
static_assert(EXPERIMENT_FORMS * BOUNDS_KINDS <= CURVE_MAX_RUNS, "every run has its curve");

static const char *const form_names[] = {"synchronous", "trajectory", "asynchronous", NULL};
static const char *const bounds_names[] = {"growing", "fixed", "none", NULL};
static const char *const bounds_labels[] = {"growing bounds", "fixed box", "no bounds"};

/* A number that the user left to the defaults is NaN. */
struct learn_options {
    struct problem problem;
    unsigned forms;  /* a bit for each */
    unsigned bounds; /* likewise */
    uint64_t updates;
    uint64_t episode;
    uint64_t delay;
    double explore;
    struct qlearn_step_size step_size;
    struct qlearn_bound bound;
    double reset_value;
    const char *plot;
};

static const char USAGE[] =
    "Usage: qremap-sim learn [OPTION...] MDP\n"
    "Runs qremap's Q-learner on a known MDP, and shows its error against updates.\n"
    "Example: qremap-sim learn forest --bounds growing --bounds fixed --bound 10\n";

/* Sets the word's bit in the option's target. */
static bool add_choice(struct option_parser *parser, const char *text)
{
    unsigned index, *set = parser->option->target;
    if (!options_word(parser, text, parser->option->words, &index))
        return false;
    *set |= 1U << index;
    return true;
}

/* The learner checks the range. */
#define PARAMETER(name, value, number, help)                                                       \
    OPTION_NUMBER(name, value, number, -MDP_MAX_COST, MDP_MAX_COST, help)

static void parse(struct learn_options *request, int argc, char **argv)
{
    const struct option_spec options[] = {
        {"form", "FORM", add_choice, .target = &request->forms, .words = form_names,
         .help =
             "synchronous, trajectory or asynchronous; repeat it to\ncompare (default: all three)"},
        {"bounds", "KIND", add_choice, .target = &request->bounds, .words = bounds_names,
         .help = "growing (default), fixed or none; repeat it to compare"},
        PARAMETER("bound", "M", &request->bound.initial,
                  "the first bound, or the size of the fixed box (default 1000)"),
        PARAMETER("growth", "G", &request->bound.growth,
                  "its factor at each truncation (default 10)"),
        PARAMETER("reset-value", "Q", &request->reset_value,
                  "the start and reset value (default 0)"),
        PARAMETER("step-scale", "A", &request->step_size.scale,
                  "the k-th visit steps by A / (k + B)^P. The default suits"),
        PARAMETER("step-offset", "B", &request->step_size.offset,
                  "the discount; once any is given, the others are A = 1,"),
        PARAMETER("step-power", "P", &request->step_size.power,
                  "B = 0 and P = 0.7. P = 0 is a constant step"),
        OPTION_COUNT("updates", "N", &request->updates, 1, QLEARN_MAX_INTEGER,
                     "how long to learn (default 1e6)"),
        OPTION_NUMBER("explore", "P", &request->explore, 0, 1,
                      "trajectory: the probability of a random action (default 1)"),
        OPTION_COUNT(
            "episode", "N", &request->episode, 1, QLEARN_MAX_INTEGER,
            "trajectory: restart at a random state every N steps\n(default: only when absorbed)"),
        OPTION_COUNT("delay", "N", &request->delay, 1, MAX_DELAY,
                     "asynchronous: the longest mean computation time (default 8)"),
        {"plot", "FILE.svg", cli_read_plot, .target = &request->plot,
         .help = "draw the error against updates"},
        {0},
    };
    problem_load(&request->problem, options, argc, argv, USAGE);
}

static void override(double *value, double given)
{
    if (!isnan(given))
        *value = given;
}

static void override_params(struct qlearn_params *params, const struct learn_options *request)
{
    const struct qlearn_step_size *step = &request->step_size;
    if (!isnan(step->scale) || !isnan(step->offset) || !isnan(step->power))
        params->step_size = QLEARN_PLAIN_STEP_SIZE;
    override(&params->step_size.scale, step->scale);
    override(&params->step_size.offset, step->offset);
    override(&params->step_size.power, step->power);
    override(&params->bound.initial, request->bound.initial);
    override(&params->bound.growth, request->bound.growth);
    params->reset_value = mdp_shown(request->problem.mdp, request->reset_value);
}

static struct experiment_options make_options(const struct learn_options *request,
                                              enum experiment_form form, enum bounds bounds)
{
    struct experiment_options options = experiment_options(request->problem.mdp, form);
    options.seed = request->problem.seed;
    options.episode = request->episode;
    override(&options.explore, request->explore);
    if (request->delay)
        options.delay = (uint32_t)request->delay;
    override_params(&options.params, request);
    options.params.bound.project = bounds != BOUNDS_GROWING;
    if (bounds == BOUNDS_NONE)
        options.params.bound.initial = DBL_MAX;
    return options;
}

/* The option that sets one of the learner's fields. */
static const char *option_for(const char *field)
{
    static const char *const names[][2] = {
        {"step_size.scale", "--step-scale"}, {"step_size.offset", "--step-offset"},
        {"step_size.power", "--step-power"}, {"bound.initial", "--bound"},
        {"bound.growth", "--growth"},        {"reset_value", "--reset-value"},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(names[i][0], field) == 0)
            return names[i][1];
    return field;
}

static void check_params(const struct learn_options *request)
{
    enum bounds tightest = request->bounds == 1U << BOUNDS_NONE ? BOUNDS_NONE : BOUNDS_GROWING;
    struct experiment_options options = make_options(request, EXPERIMENT_SYNCHRONOUS, tightest);
    struct qlearn_fault fault = qlearn_check_params(&options.params);
    if (fault.reason)
        fatal_usage("%s %s", option_for(fault.field), fault.reason);
}

static json_t *run(const struct learn_options *request, enum experiment_form form,
                   enum bounds bounds)
{
    struct experiment_options options = make_options(request, form, bounds);
    struct experiment *experiment = experiment_create(request->problem.mdp, &options);
    char label[64];
    snprintf(label, sizeof label, "%s, %s", form_names[form], bounds_labels[bounds]);
    json_t *curve = curve_record(experiment, request->problem.q_star, request->updates, label);
    experiment_destroy(experiment);

    const struct qlearn_step_size *step = &options.params.step_size;
    json_t *result = json_pack("{s:s, s:s, s:{s:f, s:f, s:f}}", "form", form_names[form], "bounds",
                               bounds_names[bounds], "step_size", "scale", step->scale, "offset",
                               step->offset, "power", step->power);
    json_object_update_new(result, curve);
    return result;
}

void learn_command(int argc, char **argv)
{
    struct learn_options request = {
        .updates = DEFAULT_UPDATES,
        .explore = NAN,
        .step_size = {NAN, NAN, NAN},
        .bound = {.initial = NAN, .growth = NAN},
    };
    struct problem *problem = &request.problem;
    parse(&request, argc, argv);
    request.forms = request.forms ? request.forms : ~0U;
    request.bounds = request.bounds ? request.bounds : 1U << BOUNDS_GROWING;
    check_params(&request);
    problem->q_star = bellman_solve(problem->mdp);

    json_t *result = problem_describe(problem), *runs = json_array();
    json_object_set_new(result, "runs", runs);
    for (unsigned bounds = 0; bounds < BOUNDS_KINDS; bounds++)
        for (unsigned form = 0; form < EXPERIMENT_FORMS; form++)
            if (request.bounds & 1U << bounds && request.forms & 1U << form)
                json_array_append_new(runs, run(&request, form, bounds));
    if (problem->json)
        cli_print(NULL, json_incref(result));
    else
        curve_print(runs);

    char title[256];
    snprintf(title, sizeof title, "Q-learning on %.200s, discount %g", problem->mdp->name,
             problem->mdp->discount);
    bool plotted = !request.plot || curve_plot(runs, title, request.plot);
    json_decref(result);
    problem_free(problem);
    if (!plotted)
        exit(EXIT_FAILURE);
}
