/* Prints --help. The bash completion reads its commands and options from this text. */
#include <string.h>

#include "ctl/command.h"

static const char *const value_names[] = {
    [VALUE_FLAG] = "",       [VALUE_PATH] = "PATH",    [VALUE_NAME] = "NAME",
    [VALUE_COUNT] = "N",     [VALUE_NUMBER] = "X",     [VALUE_SECONDS] = "SECONDS",
    [VALUE_STATE] = "STATE", [VALUE_LIST] = "N,N,...", [VALUE_USER] = "USER",
};

static const char overview[] =
    "Without --socket, --user or --database, qremapctl asks the daemon in QREMAP_SOCKET,\n"
    "else the system's. Where there is neither, it opens your own database.\n"
    "\n"
    "Examples:\n"
    "  qremapctl run -- mpirun ./solver     advise a job, with no daemon installed\n"
    "  qremapctl jobs                       how much time did the last runs lose?\n"
    "  qremapctl show solver                what has been learned about it?\n"
    "  qremapctl show --help                more about one command\n"
    "\n"
    "Exit status: 0 done, 1 failed, 2 bad arguments, 3 no daemon or database to ask,\n"
    "4 no such profile or job, 5 not allowed, 6 the daemon cannot save or read.\n";

static void print_options(const struct command_option *options)
{
    for (; options && options->name; options++) {
        char form[48];
        snprintf(form, sizeof form, "%s--%s %s", strcmp(options->name, "output") == 0 ? "-o, " : "",
                 options->name, value_names[options->type]);
        printf("  %-19s%s\n", form, options->help);
    }
}

static void print_overview(void)
{
    puts("Usage: qremapctl [OPTION...] COMMAND [ARGUMENT...]\n"
         "Shows and manages what qremapd has learned about when to rebalance.\n\nCommands:");
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-10s%s\n", (*command)->name, (*command)->summary);
    puts("\nOptions:");
    print_options(common_options);
    printf("\n%s", overview);
}

void command_help(const struct command *command)
{
    if (!command) {
        print_overview();
        return;
    }
    printf("Usage: qremapctl %s [OPTION...] %s\n%s.\n\n%s\nOptions:\n", command->name,
           command->operands ? command->operands : "", command->summary, command->help);
    print_options(command->options);
    if (!command->wraps_command)
        print_options(common_options);
}
