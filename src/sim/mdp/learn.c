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
static_assert(EXPERIMENT_FORMS * BOUNDS_KINDS <= MAX_CURVES, "the plot has room for all");

static const char *const form_names[] = {"synchronous", "trajectory", "asynchronous", NULL};
static const char *const bounds_names[] = {"growing", "fixed", "none", NULL};
static const char *const bounds_labels[] = {"growing bounds", "fixed box", "no bounds"};

struct request {
    struct problem problem;
    struct experiment_options options;
    unsigned forms;  /* a bit for each */
    unsigned bounds; /* likewise */
    uint64_t updates;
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

/* Sets the member of the learner's parameters, which checks its range and calls it by this key. */
#define PARAMETER(name, value, member, help)                                                       \
    OPTION_NUMBER(name, value, &params->member, -MDP_MAX_COST, MDP_MAX_COST, help, .key = #member)

/* Fills in what depends on the MDP. A member of the step size that was not given is NaN. */
static void complete_params(struct qlearn_params *params, const struct mdp *mdp)
{
    struct qlearn_step_size *step = &params->step_size, others = QLEARN_PLAIN_STEP_SIZE;
    if (isnan(step->scale) && isnan(step->offset) && isnan(step->power))
        others = qlearn_default_params(mdp->action_count, mdp->discount).step_size;
    step->scale = isnan(step->scale) ? others.scale : step->scale;
    step->offset = isnan(step->offset) ? others.offset : step->offset;
    step->power = isnan(step->power) ? others.power : step->power;
    params->actions = mdp->action_count;
    params->discount = mdp->discount;
    params->reset_value = mdp_shown(mdp, params->reset_value);
}

static void parse(struct request *request, int argc, char **argv)
{
    struct qlearn_params *params = &request->options.params;
    *params = qlearn_default_params(1, QLEARN_DEFAULT_DISCOUNT);
    params->step_size = (struct qlearn_step_size){NAN, NAN, NAN};
    const struct option_spec options[] = {
        {"form", "FORM", add_choice, .target = &request->forms, .words = form_names,
         .help =
             "synchronous, trajectory or asynchronous; repeat it to\ncompare (default: all three)"},
        {"bounds", "KIND", add_choice, .target = &request->bounds, .words = bounds_names,
         .help = "growing (default), fixed or none; repeat it to compare"},
        PARAMETER("bound", "M", bound.initial,
                  "the first bound, or the size of the fixed box (default 1000)"),
        PARAMETER("growth", "G", bound.growth, "its factor at each truncation (default 10)"),
        PARAMETER("reset-value", "Q", reset_value, "the start and reset value (default 0)"),
        PARAMETER("step-scale", "A", step_size.scale,
                  "the k-th visit steps by A / (k + B)^P. The default suits"),
        PARAMETER("step-offset", "B", step_size.offset,
                  "the discount; once any is given, the others are A = 1,"),
        PARAMETER("step-power", "P", step_size.power,
                  "B = 0 and P = 0.7. P = 0 is a constant step"),
        OPTION_COUNT("updates", "N", &request->updates, 1, QLEARN_MAX_INTEGER,
                     "how long to learn (default 1e6)"),
        OPTION_NUMBER("explore", "P", &request->options.explore, 0, 1,
                      "trajectory: the probability of a random action (default 1)"),
        OPTION_COUNT(
            "episode", "N", &request->options.episode, 1, QLEARN_MAX_INTEGER,
            "trajectory: restart at a random state every N steps\n(default: only when absorbed)"),
        OPTION_COUNT("delay", "N", &request->options.delay, 1, MAX_DELAY,
                     "asynchronous: the longest mean computation time (default 8)"),
        {"plot", "FILE.svg", cli_read_plot, .target = &request->plot,
         .help = "draw the error against updates"},
        {0},
    };
    problem_load(&request->problem, options, argc, argv, USAGE);
    request->forms = request->forms ? request->forms : ~0U;
    request->bounds = request->bounds ? request->bounds : 1U << BOUNDS_GROWING;
    request->options.seed = request->problem.seed;
    if (request->bounds == 1U << BOUNDS_NONE)
        params->bound.initial = DBL_MAX;
    complete_params(params, request->problem.mdp);

    struct qlearn_fault fault = qlearn_check_params(params);
    for (const struct option_spec *option = options; fault.reason && option->name; option++)
        if (option->key && strcmp(option->key, fault.field) == 0)
            fatal_usage("--%s %s", option->name, fault.reason);
}

static json_t *learn(const struct request *request, enum experiment_form form, enum bounds bounds)
{
    struct experiment_options options = request->options;
    options.form = form;
    options.params.bound.project = bounds != BOUNDS_GROWING;
    if (bounds == BOUNDS_NONE)
        options.params.bound.initial = DBL_MAX;
    struct text label = text_format("%s, %s", form_names[form], bounds_labels[bounds]);
    const struct qlearn_step_size *step = &options.params.step_size;
    json_t *curve = json_pack("{s:s, s:s, s:{s:f, s:f, s:f}}", "form", form_names[form], "bounds",
                              bounds_names[bounds], "step_size", "scale", step->scale, "offset",
                              step->offset, "power", step->power);
    json_object_update_new(
        curve, curve_record(request->problem.mdp, &options, request->updates, label.text));
    return curve;
}

void learn_command(int argc, char **argv)
{
    struct request request = {.options = EXPERIMENT_DEFAULTS, .updates = DEFAULT_UPDATES};
    parse(&request, argc, argv);
    struct mdp *mdp = request.problem.mdp;
    bellman_solve(mdp);
    json_auto_t *curves = json_array();
    for (unsigned bounds = 0; bounds < BOUNDS_KINDS; bounds++)
        for (unsigned form = 0; form < EXPERIMENT_FORMS; form++)
            if (request.bounds & 1U << bounds && request.forms & 1U << form)
                json_array_append_new(curves, learn(&request, form, bounds));
    if (request.problem.json)
        problem_print_json(mdp, json_pack("{s:O}", "runs", curves));
    else
        curves_print(curves);
    if (request.plot)
        curves_plot(curves, mdp, request.plot);
    mdp_destroy(mdp);
}
