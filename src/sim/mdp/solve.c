/* qremap-sim solve: the exact Q* and policy of an MDP. */
#include "sim/mdp/bellman.h"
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
        json_array_append_new(rows, json_pack("{s:s, s:f, s:s?}", "state", mdp->states[state].name,
                                              "value", mdp_shown(mdp, bellman_value(mdp, q, state)),
                                              "action", action));
    }
    return rows;
}

static json_t *list_entries(const struct mdp *mdp, const double *q)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < mdp->pair_count; i++) {
        const struct mdp_pair *pair = &mdp->pairs[i];
        json_array_append_new(rows,
                              json_pack("{s:s, s:s, s:f}", "state", mdp->states[pair->state].name,
                                        "action", pair->name, "q", mdp_shown(mdp, q[i])));
    }
    return rows;
}

static void print_solution(const struct problem *problem)
{
    const struct mdp *mdp = problem->mdp;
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
    json_t *states = list_policy(mdp, problem->q_star), *pairs = list_entries(mdp, problem->q_star);
    if (problem->json) {
        json_t *result = problem_describe(problem);
        json_object_set_new(result, "states", states);
        json_object_set_new(result, "entries", pairs);
        cli_print(NULL, result);
    } else {
        cli_print(policy, states);
        puts("");
        cli_print(entries, pairs);
    }
}

void solve_command(int argc, char **argv)
{
    struct problem problem;
    bool dump = false;
    const struct option_spec options[] = {
        OPTION_FLAG("dump", &dump, "print the MDP as a JSON file instead"), {0}};
    problem_load(&problem, options, argc, argv, USAGE);
    if (dump) { /* for editing, so 0.1 is not spelt out to its last bit */
        size_t format = JSON_INDENT(2) | JSON_REAL_PRECISION(15) | JSON_ENSURE_ASCII;
        json_dumpf(problem.mdp->source, stdout, format);
        puts("");
    } else {
        problem.q_star = bellman_solve(problem.mdp);
        print_solution(&problem);
    }
    problem_free(&problem);
}
