/* From the command line to an MDP. */
#include "sim/mdp/problem.h"

#include <errno.h>
#include <string.h>

#include "sim/mdp/builtin.h"

_Noreturn static void print_help(const struct option_parser *parser, const char *usage)
{
    puts(usage);
    options_print_help(parser, stdout);
    puts("\nMDP is one of these, a JSON file, or - for standard input:");
    builtin_print_list();
    fputs(
        "\nA file lists each state's actions. A state without any is absorbing and free:\n"
        "  {\"discount\": 1, \"states\": {\n"
        "    \"uneven\": {\"stay\": {\"cost\": 1, \"next\": {\"uneven\": 0.9, \"even\": 0.1}},\n"
        "               \"remap\": {\"cost\": 5, \"noise\": 2, \"next\": \"even\"}},\n"
        "    \"even\": {}}}\n"
        "\"noise\" is the cost's standard deviation. \"reward\" may replace \"cost\" throughout.\n",
        stdout);
    cli_finish();
}

static json_t *find_source(const char *name, struct builtin_options size)
{
    if (size.actions && strcmp(name, "random") != 0)
        fatal_usage("--actions applies only to `random`");
    json_t *source = builtin_make(name, size);
    if (source)
        return source;
    if (size.states)
        fatal_usage("--states applies only to a built-in MDP");
    FILE *file = strcmp(name, "-") == 0 ? stdin : fopen(name, "r");
    if (!file)
        fatal("%s: %s (--help lists the built-in MDPs)", name, strerror(errno));
    source = mdp_read_json(file, name);
    fclose(file);
    return source;
}

void problem_load(struct problem *problem, const struct option_spec *options, int argc, char **argv,
                  const char *usage)
{
    *problem = (struct problem){.seed = 1};
    double discount = -1;
    uint64_t states = 0, actions = 0;
    bool help = false;
    const struct option_spec shared[] = {
        OPTION_NUMBER("discount", "B", &discount, 0, 1, "replace the MDP's discount, from 0 to 1"),
        OPTION_COUNT("states", "N", &states, 2, MDP_MAX_PAIRS, "the size of a built-in MDP"),
        OPTION_COUNT("actions", "N", &actions, 1, MDP_MAX_PAIRS,
                     "the actions in each state of `random`"),
        OPTION_COUNT("seed", "N", &problem->seed, 0, QLEARN_MAX_INTEGER,
                     "for `random` and for sampling (default 1)"),
        OPTION_FLAG("json", &problem->json, "print JSON"),
        OPTION_HELP(&help),
        {0},
    };
    struct option_parser parser = {.options = options, .shared = shared};
    cli_parse(&parser, argc, argv);
    if (help)
        print_help(&parser, usage);
    if (parser.operand_count != 1)
        fatal_usage("name one MDP, such as forest, or a JSON file (see --help)");
    const char *name = parser.operands[0];
    struct builtin_options size = {(uint32_t)states, (uint32_t)actions, problem->seed};
    json_t *source = find_source(name, size);
    if (discount >= 0)
        json_object_set_new(source, "discount", json_real(discount));
    problem->mdp = mdp_create(source, name);
}

void problem_print_json(const struct mdp *mdp, json_t *result)
{
    /* A file name that is not UTF-8 becomes null. */
    json_t *document = json_pack("{s:o?, s:f, s:s}", "mdp", json_string(mdp->name), "discount",
                                 mdp->discount, "objective", mdp->rewards ? "reward" : "cost");
    json_object_update_new(document, result);
    cli_print(NULL, document);
}
