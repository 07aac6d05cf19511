/* qremap-sim solve: the exact Q* and policy of an MDP. */
#include <stdlib.h>

#include "output/table.h"
#include "sim/mdp/bellman.h"
#include "sim/mdp/commands.h"
#include "sim/mdp/problem.h"

static const char USAGE[] = "Usage: qremap-sim solve [OPTION...] MDP\n"
                            "Finds the exact Q* and an optimal policy by value iteration.\n"
                            "Example: qremap-sim solve forest\n";

static json_t *list_policy(const struct mdp *mdp, const double *q)
{
    json_t *rows = json_array();
    for (uint32_t state = 0; state < mdp->state_count; state++) {
        const char *action =
            mdp_is_absorbing(mdp, state) ? NULL : mdp->pairs[bellman_best(mdp, q, state)].name;
        problem_append(&rows,
                       json_pack("{s:s, s:f, s:s?}", "state", mdp->states[state].name, "value",
                                 mdp_shown(mdp, bellman_value(mdp, q, state)), "action", action));
    }
    return rows;
}

static json_t *list_entries(const struct mdp *mdp, const double *q)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < mdp->pair_count; i++) {
        const struct mdp_pair *pair = &mdp->pairs[i];
        problem_append(&rows, json_pack("{s:s, s:s, s:f}", "state", mdp->states[pair->state].name,
                                        "action", pair->name, "q", mdp_shown(mdp, q[i])));
    }
    return rows;
}

static bool print_tables(const struct mdp *mdp, const json_t *result)
{
    const struct table_column policy[] = {
        {"state", "State", TABLE_TEXT},
        {"value", mdp->rewards ? "Expected reward" : "Expected cost", TABLE_NUMBER},
        {"action", "Best action", TABLE_TEXT},
        {0},
    };
    static const struct table_column entries[] = {
        {"state", "State", TABLE_TEXT},
        {"action", "Action", TABLE_TEXT},
        {"q", "Q*", TABLE_NUMBER},
        {0},
    };
    return table_print(stdout, policy, json_object_get(result, "states")) && puts("") != EOF &&
           table_print(stdout, entries, json_object_get(result, "entries"));
}

static bool print_solution(const struct problem *problem)
{
    const struct mdp *mdp = problem->mdp;
    json_t *result = problem_describe(problem);
    bool printed =
        json_object_set_new(result, "states", list_policy(mdp, problem->q_star)) == 0 &&
        json_object_set_new(result, "entries", list_entries(mdp, problem->q_star)) == 0 &&
        (problem->json ? table_print_json(stdout, result) : print_tables(mdp, result));
    json_decref(result);
    return printed;
}

/* For editing, so 0.1 is not spelt out to its last bit. */
static bool print_source(const struct mdp *mdp)
{
    size_t format = JSON_INDENT(2) | JSON_REAL_PRECISION(15) | JSON_ENSURE_ASCII;
    return json_dumpf(mdp->source, stdout, format) == 0 && puts("") != EOF;
}

static int solve(struct problem *problem, bool dump)
{
    if (!problem_load(problem))
        return EXIT_FAILURE;
    if (dump)
        return problem_exit_status(print_source(problem->mdp));
    return problem_solve(problem) ? problem_exit_status(print_solution(problem)) : EXIT_FAILURE;
}

int solve_command(int argc, char **argv)
{
    struct problem problem = PROBLEM_INIT;
    bool dump = false;
    const struct option_spec options[] = {
        OPTION_FLAG("dump", &dump, "print the MDP as a JSON file instead"), {0}};
    if (!problem_parse(&problem, options, argc, argv, USAGE))
        return EXIT_USAGE;
    int status = problem.help ? EXIT_SUCCESS : solve(&problem, dump);
    problem_free(&problem);
    return status;
}
