/* qremap-sim solve: the exact Q* and policy of an MDP. */
#include "sim/mdp/bellman.h"
#include "sim/mdp/problem.h"

static const char USAGE[] = "Usage: qremap-sim solve [OPTION...] MDP\n"
                            "Finds the exact Q* and an optimal policy by value iteration.\n"
                            "Example: qremap-sim solve forest\n";

static void print_solution(const struct mdp *mdp, bool json)
{
    const struct table_column state_columns[] = {
        {"state", "State", TABLE_TEXT},
        {"value", mdp->rewards ? "Expected reward" : "Expected cost", TABLE_NUMBER},
        {"action", "Best action", TABLE_TEXT},
        {0},
    };
    static const struct table_column pair_columns[] = {
        {"state", "State", TABLE_TEXT},
        {"action", "Action", TABLE_TEXT},
        {"q", "Q*", TABLE_NUMBER},
        {0},
    };
    const double *q = mdp->q_star;
    json_t *states = json_array(), *pairs = json_array();
    for (uint32_t state = 0; state < mdp->state_count; state++) {
        const char *action =
            mdp_is_absorbing(mdp, state) ? NULL : mdp->pairs[bellman_best(mdp, q, state)].name;
        json_array_append_new(
            states, json_pack("{s:s, s:f, s:s?}", "state", mdp->states[state].name, "value",
                              mdp_shown(mdp, bellman_value(mdp, q, state)), "action", action));
    }
    for (size_t i = 0; i < mdp->pair_count; i++)
        json_array_append_new(pairs, json_pack("{s:s, s:s, s:f}", "state",
                                               mdp->states[mdp->pairs[i].state].name, "action",
                                               mdp->pairs[i].name, "q", mdp_shown(mdp, q[i])));
    if (json) {
        problem_print_json(mdp, json_pack("{s:o, s:o}", "states", states, "entries", pairs));
    } else {
        cli_print(state_columns, states);
        puts("");
        cli_print(pair_columns, pairs);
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
        bellman_solve(problem.mdp);
        print_solution(problem.mdp, problem.json);
    }
    mdp_destroy(problem.mdp);
}
