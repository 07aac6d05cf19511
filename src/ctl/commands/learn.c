/* The commands that use a custom profile: `learn` and `choose`. */
#include "ctl/command.h"
#include "ctl/link.h"
#include "ctl/view/print.h"

static const struct table_column learned[] = {
    {"q", "Q-value", TABLE_NUMBER},
    {"sigma", "Sigma", TABLE_COUNT},
    {"truncated", "Truncated", TABLE_TEXT},
    {0},
};

static void run_learn(void)
{
    json_auto_t *result = link_call("learn", arguments.params);
    if (!print_as_json(result)) {
        table_print_record(stdout, learned, result);
        if (member_flag(result, "truncated"))
            puts("\nThe whole table went back to its start. 'qremapctl restore' undoes that.");
    }
}

static void run_choose(void)
{
    json_auto_t *result = link_call("choose", arguments.params);
    if (!print_as_json(result))
        printf("%.0f\n", member_number(result, "action"));
}

const struct command learn_command = {
    .name = "learn",
    .operands = "PROFILE",
    .summary = "Teach a custom profile one transition",
    .help = "All of --state, --action, --cost and --next are needed. Actions count from 0.\n"
            "\n"
            "Examples:\n"
            "  qremapctl learn regrid --state 7 --action 0 --cost 1.5 --next 8 --allowed 0,2\n"
            "  qremapctl learn regrid --state 8 --action 2 --cost 4 --next none\n",
    .options =
        (const struct option_spec[]){
            {"state", PARAM_COUNT, "state", "where the action was taken"},
            {"action", PARAM_COUNT, "action", "the action"},
            {"cost", PARAM_NUMBER, "cost", "what it cost"},
            {"next", PARAM_STATE, "next", "where it led; `none` if nothing more follows"},
            {"allowed", PARAM_LIST, "allowed", "the actions of the next state (default all)"},
            {0},
        },
    .run = run_learn,
};

const struct command choose_command = {
    .name = "choose",
    .operands = "PROFILE",
    .summary = "Ask a custom profile for the cheapest action",
    .help = "Prints the action's number alone.\n"
            "\n"
            "Example:\n"
            "  action=$(qremapctl choose regrid --state 7 --explore 0.1)\n",
    .options =
        (const struct option_spec[]){
            {"state", PARAM_COUNT, "state", "the present state"},
            {"allowed", PARAM_LIST, "allowed", "its actions (default all)"},
            {"explore", PARAM_NUMBER, "explore", "the probability of a random one (default 0)"},
            {0},
        },
    .run = run_choose,
};
