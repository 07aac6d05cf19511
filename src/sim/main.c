/* qremap-sim: runs the real advisor and learner, without a daemon. */
#include <locale.h>
#include <string.h>

#include "sim/cli.h"

static const struct sim_command {
    const char *name;
    void (*run)(int argc, char **argv);
    const char *summary;
} COMMANDS[] = {
    {"compare", compare_command, "score qremap and the published rules on workload models"},
    {"replay", replay_command, "the same on a trace of your own application's loads"},
    {"solve", solve_command, "find the exact Q-values and policy of a Markov decision process"},
    {"learn", learn_command, "run Q-learning on such a process, and measure its error"},
    {0},
};

static void print_help(FILE *out)
{
    fputs("Usage: qremap-sim COMMAND [OPTION...]\n"
          "Try qremap's advice and its learner without a daemon.\n\n",
          out);
    for (const struct sim_command *command = COMMANDS; command->name; command++)
        fprintf(out, "  %-8s %s\n", command->name, command->summary);
    fputs("\nEach command takes --help. See also qremap-sim(1).\n", out);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    json_set_alloc_funcs(memory_allocate, free);
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const struct sim_command *command = COMMANDS;
    while (command->name && strcmp(argv[1], command->name) != 0)
        command++;
    if (command->name)
        command->run(argc - 1, argv + 1);
    else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        print_help(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        puts("qremap-sim " PACKAGE_VERSION);
    else
        fatal_usage("there is no command '%s'; see qremap-sim --help", argv[1]);
    cli_finish();
}
