/* From the command line to a solved MDP. */
#include "sim/mdp/problem.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "output/text.h"
#include "sim/mdp/bellman.h"
#include "sim/mdp/builtin.h"

static void print_help(const struct option_parser *parser, const char *usage)
{
    puts(usage);
    options_print_help(parser, stdout);
    puts("\nMDP is one of these, a JSON file, or - for standard input:");
    for (const struct builtin *model = builtins; model->name; model++)
        printf("  %-8s%s\n", model->name, model->description);
    fputs(
        "\nA file lists each state's actions. A state without any is absorbing and free:\n"
        "  {\"discount\": 1, \"states\": {\n"
        "    \"uneven\": {\"stay\": {\"cost\": 1, \"next\": {\"uneven\": 0.9, \"even\": 0.1}},\n"
        "               \"remap\": {\"cost\": 5, \"noise\": 2, \"next\": \"even\"}},\n"
        "    \"even\": {}}}\n"
        "\"noise\" is the cost's standard deviation. \"reward\" may replace \"cost\" throughout.\n",
        stdout);
}

static struct builtin_options builtin_options(const struct problem *problem)
{
    return (struct builtin_options){(uint32_t)problem->states, (uint32_t)problem->actions,
                                    problem->seed};
}

static bool read_operands(struct problem *problem, int count, char **operands)
{
    if (count != 1) {
        text_error("name one MDP, such as forest, or a JSON file (see --help)");
        return false;
    }
    problem->name = operands[0];
    const struct builtin *model = builtin_find(problem->name);
    struct builtin_options size = builtin_options(problem);
    if (model)
        size = builtin_complete(model, size);
    if (problem->states && !model)
        text_error("--states applies only to a built-in MDP");
    else if (problem->actions && model != builtin_find("random"))
        text_error("--actions applies only to `random`");
    else if ((uint64_t)size.states * size.actions > MDP_MAX_PAIRS)
        text_error("states times actions must be at most %d", MDP_MAX_PAIRS);
    else
        return true;
    return false;
}

bool problem_parse(struct problem *problem, const struct option_spec *options, int argc,
                   char **argv, const char *usage)
{
    const struct option_spec shared[] = {
        OPTION_NUMBER("discount", "B", &problem->discount, 0, 1,
                      "replace the MDP's discount, from 0 to 1"),
        OPTION_COUNT("states", "N", &problem->states, 2, MDP_MAX_PAIRS,
                     "the size of a built-in MDP"),
        OPTION_COUNT("actions", "N", &problem->actions, 1, MDP_MAX_PAIRS,
                     "the actions in each state of `random`"),
        OPTION_COUNT("seed", "N", &problem->seed, 0, QLEARN_MAX_INTEGER,
                     "for `random` and for sampling (default 1)"),
        OPTION_FLAG("json", &problem->json, "print JSON"),
        OPTION_HELP(&problem->help),
        {0},
    };
    struct option_parser parser = {.options = options, .shared = shared};
    if (!cli_parse(&parser, argc, argv))
        return false;
    if (problem->help)
        print_help(&parser, usage);
    return problem->help || read_operands(problem, parser.operand_count, parser.operands);
}

static json_t *read_file(const char *path, struct failure *error)
{
    if (strcmp(path, "-") == 0)
        return mdp_read_json(stdin, error);
    FILE *file = fopen(path, "r");
    if (!file) {
        failure_set(error, "%s (--help lists the built-in MDPs)", strerror(errno));
        return NULL;
    }
    json_t *source = mdp_read_json(file, error);
    fclose(file);
    return source;
}

bool problem_load(struct problem *problem)
{
    struct failure error = {"out of memory"};
    const struct builtin *model = builtin_find(problem->name);
    json_t *source =
        model ? builtin_make(model, builtin_options(problem)) : read_file(problem->name, &error);
    if (problem->discount >= 0)
        json_object_set_new(source, "discount", json_real(problem->discount));
    if (source)
        problem->mdp = mdp_create(source, &error);
    if (!problem->mdp)
        text_error("%s: %s", problem->name, error.text);
    return problem->mdp;
}

bool problem_solve(struct problem *problem)
{
    struct failure error;
    struct progress progress = progress_start("Solving");
    problem->q_star = bellman_solve(problem->mdp, &progress, &error);
    progress_finish(&progress);
    if (!problem->q_star)
        text_error("%s: %s", problem->name, error.text);
    return problem->q_star;
}

void problem_free(struct problem *problem)
{
    mdp_destroy(problem->mdp);
    free(problem->q_star);
}

json_t *problem_describe(const struct problem *problem)
{
    /* A file name that is not UTF-8 becomes null. */
    return json_pack("{s:o?, s:f, s:s}", "mdp", json_string(problem->name), "discount",
                     problem->mdp->discount, "objective",
                     problem->mdp->rewards ? "reward" : "cost");
}

void problem_append(json_t **rows, json_t *row)
{
    if (json_array_append_new(*rows, row) != 0) {
        json_decref(*rows);
        *rows = NULL;
    }
}

int problem_exit_status(bool printed)
{
    if (!printed && !ferror(stdout)) /* main reports a failed write */
        text_error("out of memory");
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
