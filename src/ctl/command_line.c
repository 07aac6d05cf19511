/* Finds the command and its arguments, and prints --help, which the bash completion reads too. */
#include "ctl/command_line.h"

#include <string.h>

extern const struct command run_command, status_command, profiles_command, show_command,
    compare_command, jobs_command, watch_command, report_command, metrics_command, reset_command,
    restore_command, delete_command, export_command, import_command, backup_command, create_command,
    learn_command, choose_command;

static const struct command *const commands[] = {
    &run_command,
    &show_command,
    &compare_command,
    &report_command,
    &jobs_command,
    &watch_command,
    &profiles_command,
    &status_command,
    &metrics_command,
    &reset_command,
    &restore_command,
    &delete_command,
    &export_command,
    &import_command,
    &backup_command,
    &create_command,
    &learn_command,
    &choose_command,
    NULL,
};

/* clang-format off */
#define HELP_OPTION {"help", VALUE_FLAG, NULL, "print this help", 'h'}
/* clang-format on */

static const struct option_spec common_options[] = {
    {"socket", VALUE_PATH, NULL, "the daemon's socket, or tcp://HOST:PORT"},
    {"user", VALUE_FLAG, NULL, "your own database, which `run` keeps, in place of a daemon"},
    {"database", VALUE_PATH, NULL, "another database that no daemon is serving"},
    {"timeout", VALUE_SECONDS, NULL, "how long to wait for an answer (default 30)"},
    {"json", VALUE_FLAG, NULL, "print JSON"},
    HELP_OPTION,
    {"version", VALUE_FLAG, NULL, "print the version"},
    {0},
};

static const struct option_spec only_help[] = {HELP_OPTION, {0}};

static const char overview[] =
    "Without --socket, --user or --database, qremapctl asks the daemon in QREMAP_SOCKET,\n"
    "else the system's. Where there is neither, it opens your own database.\n"
    "\n"
    "Examples:\n"
    "  qremapctl run -- mpirun ./solver     advise a job, with no daemon installed\n"
    "  qremapctl show solver                where does it lose time, and what would help?\n"
    "  qremapctl compare solver             what did qremap save against other rules?\n"
    "  qremapctl show --help                more about one command\n"
    "\n"
    "Exit status: 0 done, 1 failed, 2 bad arguments, 3 no daemon or database to ask,\n"
    "4 no such profile or job, 5 not allowed, 6 the daemon is unhealthy or cannot read.\n";

/* With no command, for the options that stand before it. */
static struct option_parser parser_of(const struct command *command)
{
    bool wraps = command && command->wraps_command;
    return (struct option_parser){.options = command ? command->options : NULL,
                                  .shared = wraps ? only_help : common_options,
                                  .stop_at_operand = !command || wraps};
}

static void print_help(const struct command *command)
{
    if (command) {
        printf("Usage: qremapctl %s [OPTION...] %s\n%s.\n\n%s", command->name,
               command->operands ? command->operands : "", command->summary, command->help);
    } else {
        puts("Usage: qremapctl [OPTION...] COMMAND [ARGUMENT...]\n"
             "Shows and manages what qremapd has learned about when to remap.\n\nCommands:");
        for (size_t i = 0; commands[i]; i++)
            printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
    }
    struct option_parser parser = parser_of(command);
    puts("\nOptions:");
    options_print_help(&parser, stdout);
    if (!command)
        printf("\n%s", overview);
}

static int count_operands(const struct invocation *invocation)
{
    int count = 0;
    while (invocation->operands[count])
        count++;
    return count;
}

/* Reads the options that follow argv[0], and leaves the rest in invocation->operands. */
static bool read_options(struct invocation *invocation, const struct command *command, int argc,
                         char **argv)
{
    struct option_parser parser = parser_of(command);
    parser.context = invocation;
    if (!options_parse(&parser, argc, argv))
        return invocation_fail(invocation, CTL_USAGE, "%s", parser.fault);
    invocation->operands = parser.operands;
    return true;
}

/* Takes the command's name, or `help` and a name, from the operands, and reads its options. */
static bool read_command(struct invocation *invocation, const struct command **command)
{
    if (*invocation->operands && strcmp(*invocation->operands, "help") == 0) {
        json_object_set_new(invocation->options, "help", json_true());
        invocation->operands++;
    }
    if (!*invocation->operands)
        return true;
    for (size_t i = 0; (*command = commands[i]); i++)
        if (strcmp((*command)->name, *invocation->operands) == 0)
            return read_options(invocation, *command, count_operands(invocation),
                                invocation->operands);
    return invocation_fail(invocation, CTL_USAGE, "there is no command '%s'",
                           *invocation->operands);
}

static bool check_arguments(struct invocation *invocation, const struct command *command)
{
    if (!command)
        return invocation_fail(invocation, CTL_USAGE, "a command is missing");
    int count = count_operands(invocation);
    if (count < command->least)
        return invocation_fail(invocation, CTL_USAGE, "%s needs %s", command->name,
                               command->operands);
    if (count > command->most)
        return invocation_fail(invocation, CTL_USAGE, "unexpected argument '%s'",
                               invocation->operands[command->most]);
    if (invocation_text(invocation, "socket") &&
        (invocation_text(invocation, "database") || invocation_flag(invocation, "user")))
        return invocation_fail(invocation, CTL_USAGE, "--socket excludes --user and --database");
    return !command->names_profile || count == 0 ||
           json_object_set_new(invocation->params, "profile",
                               invocation_profile_name(invocation, *invocation->operands)) == 0;
}

const struct command *command_line_parse(struct invocation *invocation, int argc, char **argv)
{
    const struct command *command = NULL;
    bool parsed = read_options(invocation, NULL, argc, argv) && read_command(invocation, &command);
    if (parsed && invocation_flag(invocation, "help")) {
        print_help(command);
    } else if (parsed && invocation_flag(invocation, "version")) {
        puts("qremapctl " PACKAGE_VERSION);
    } else if (parsed && check_arguments(invocation, command)) {
        return command;
    } else {
        invocation->status = CTL_USAGE;
        fprintf(stderr, "See 'qremapctl %s%s--help'.\n", command ? command->name : "",
                command ? " " : "");
    }
    return NULL;
}
