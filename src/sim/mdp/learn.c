/* qremap-sim learn: runs the real learner on a known MDP, and reports its error against Q*. */
#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/option.h"
#include "output/table.h"
#include "output/text.h"
#include "sim/mdp/commands.h"
#include "sim/mdp/curve.h"
#include "sim/mdp/problem.h"
#include "sim/plot.h"

#define DEFAULT_UPDATES 1000000
#define MAX_DELAY 1000

enum bounds { BOUNDS_GROWING, BOUNDS_FIXED, BOUNDS_NONE, BOUNDS_KINDS };
static_assert(EXPERIMENT_FORMS * BOUNDS_KINDS <= CURVE_MAX_RUNS, "every run has its curve");

static const char *const form_names[] = {"synchronous", "trajectory", "asynchronous", NULL};
static const char *const bounds_names[] = {"growing", "fixed", "none", NULL};
static const char *const bounds_labels[] = {"growing bounds", "fixed box", "no bounds"};

/* A number that the user left to the defaults is NaN. */
struct request {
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

static void print_help(void)
{
    fputs("Usage: qremap-sim learn [OPTION...] MDP\n"
          "Runs qremap's Q-learner on a known MDP, and shows its error against updates.\n"
          "Example: qremap-sim learn forest --bounds growing --bounds fixed --bound 10\n\n"
          "  --form FORM       synchronous, trajectory or asynchronous; repeat it to\n"
          "                    compare (default: all three)\n"
          "  --bounds KIND     growing (default), fixed or none; repeat it to compare\n"
          "  --bound M         the first bound, or the size of the fixed box (default 1000)\n"
          "  --growth G        its factor at each truncation (default 10)\n"
          "  --reset-value Q   the start and reset value (default 0)\n"
          "  --step-scale A    the k-th visit steps by A / (k + B)^P. The default suits\n"
          "  --step-offset B   the discount; once any is given, the others are A = 1,\n"
          "  --step-power P    B = 0 and P = 0.7. P = 0 is a constant step\n"
          "  --updates N       how long to learn (default 1e6)\n"
          "  --explore P       trajectory: the chance of a random action (default 1)\n"
          "  --episode N       trajectory: restart at a random state every N steps\n"
          "                    (default: only when absorbed)\n"
          "  --delay N         asynchronous: the longest mean computation time (default 8)\n"
          "  --plot FILE.svg   draw the error against updates\n",
          stdout);
    problem_print_help();
}

static bool add_choice(const char *name, const char *text, const char *const *words, unsigned *set)
{
    unsigned index;
    if (!option_word(name, text, words, &index))
        return false;
    *set |= 1U << index;
    return true;
}

/* The learner checks the range. */
static bool read_parameter(const char *name, const char *text, double *value)
{
    return option_number(name, text, -MDP_MAX_COST, MDP_MAX_COST, value);
}

static bool read_option(struct request *request, int option, const char *text)
{
    switch (option) {
    case 'f':
        return add_choice("--form", text, form_names, &request->forms);
    case 'b':
        return add_choice("--bounds", text, bounds_names, &request->bounds);
    case 'M':
        return read_parameter("--bound", text, &request->bound.initial);
    case 'G':
        return read_parameter("--growth", text, &request->bound.growth);
    case 'Q':
        return read_parameter("--reset-value", text, &request->reset_value);
    case 'A':
        return read_parameter("--step-scale", text, &request->step_size.scale);
    case 'B':
        return read_parameter("--step-offset", text, &request->step_size.offset);
    case 'P':
        return read_parameter("--step-power", text, &request->step_size.power);
    case 'u':
        return option_count("--updates", text, 1, QLEARN_MAX_INTEGER, &request->updates);
    case 'x':
        return option_number("--explore", text, 0, 1, &request->explore);
    case 'e':
        return option_count("--episode", text, 1, QLEARN_MAX_INTEGER, &request->episode);
    case 'y':
        return option_count("--delay", text, 1, MAX_DELAY, &request->delay);
    case 'p':
        return plot_option(text, &request->plot);
    default:
        return problem_read_option(&request->problem, option, text);
    }
}

static void override(double *value, double given)
{
    if (!isnan(given))
        *value = given;
}

static void override_params(struct qlearn_params *params, const struct request *request)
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

static struct experiment_options make_options(const struct request *request,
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

static bool check_params(const struct request *request)
{
    enum bounds tightest = request->bounds == 1U << BOUNDS_NONE ? BOUNDS_NONE : BOUNDS_GROWING;
    struct experiment_options options = make_options(request, EXPERIMENT_SYNCHRONOUS, tightest);
    struct qlearn_fault fault = qlearn_check_params(&options.params);
    if (fault.reason)
        text_error("%s %s", option_for(fault.field), fault.reason);
    return !fault.reason;
}

/* NULL when out of memory. */
static json_t *run(const struct request *request, enum experiment_form form, enum bounds bounds)
{
    struct experiment_options options = make_options(request, form, bounds);
    struct experiment *experiment = experiment_create(request->problem.mdp, &options);
    if (!experiment)
        return NULL;
    char label[64];
    snprintf(label, sizeof label, "%s, %s", form_names[form], bounds_labels[bounds]);
    json_t *curve = curve_record(experiment, request->problem.q_star, request->updates, label);
    experiment_destroy(experiment);

    const struct qlearn_step_size *step = &options.params.step_size;
    json_t *result = json_pack("{s:s, s:s, s:{s:f, s:f, s:f}}", "form", form_names[form], "bounds",
                               bounds_names[bounds], "step_size", "scale", step->scale, "offset",
                               step->offset, "power", step->power);
    if (json_object_update_new(result, curve) == 0)
        return result;
    json_decref(result);
    return NULL;
}

static json_t *run_all(const struct request *request)
{
    json_t *runs = json_array();
    for (unsigned bounds = 0; bounds < BOUNDS_KINDS; bounds++)
        for (unsigned form = 0; form < EXPERIMENT_FORMS; form++)
            if (request->bounds & 1U << bounds && request->forms & 1U << form)
                problem_append(&runs, run(request, form, bounds));
    return runs;
}

static int learn(struct request *request)
{
    struct problem *problem = &request->problem;
    if (!problem_load(problem))
        return EXIT_FAILURE;
    if (!check_params(request))
        return EXIT_USAGE;
    if (!problem_solve(problem))
        return EXIT_FAILURE;

    json_t *result = problem_describe(problem);
    json_t *runs = run_all(request);
    int status =
        problem_exit_status(json_object_set_new(result, "runs", runs) == 0 &&
                            (problem->json ? table_print_json(stdout, result) : curve_print(runs)));
    char title[256];
    snprintf(title, sizeof title, "Q-learning on %.200s, discount %g", problem->name,
             problem->mdp->discount);
    if (status == EXIT_SUCCESS && request->plot && !curve_plot(runs, title, request->plot))
        status = EXIT_FAILURE;
    json_decref(result);
    return status;
}

int learn_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"form", required_argument, NULL, 'f'},
        {"bounds", required_argument, NULL, 'b'},
        {"bound", required_argument, NULL, 'M'},
        {"growth", required_argument, NULL, 'G'},
        {"reset-value", required_argument, NULL, 'Q'},
        {"step-scale", required_argument, NULL, 'A'},
        {"step-offset", required_argument, NULL, 'B'},
        {"step-power", required_argument, NULL, 'P'},
        {"updates", required_argument, NULL, 'u'},
        {"explore", required_argument, NULL, 'x'},
        {"episode", required_argument, NULL, 'e'},
        {"delay", required_argument, NULL, 'y'},
        {"plot", required_argument, NULL, 'p'},
        PROBLEM_OPTIONS,
        {0},
    };
    struct request request = {
        .problem = PROBLEM_INIT,
        .updates = DEFAULT_UPDATES,
        .explore = NAN,
        .step_size = {NAN, NAN, NAN},
        .bound = {.initial = NAN, .growth = NAN},
    };
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h') {
            print_help();
            return EXIT_SUCCESS;
        }
        if (!read_option(&request, option, optarg))
            return EXIT_USAGE;
    }
    if (!problem_read_operands(&request.problem, argc - optind, argv + optind))
        return EXIT_USAGE;
    if (!request.forms)
        request.forms = ~0U;
    if (!request.bounds)
        request.bounds = 1U << BOUNDS_GROWING;
    int status = learn(&request);
    problem_free(&request.problem);
    return status;
}
