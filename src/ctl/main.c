/* qremapctl: finds the command and its arguments, and runs it. Bash completion reads --help. */
#include <locale.h>
#include <signal.h>
#include <string.h>

#include "base/descriptors.h"
#include "ctl/command.h"
#include "ctl/output.h"
#include "output/text.h"

extern const struct command run_command, status_command, profiles_command, show_command,
    compare_command, jobs_command, watch_command, report_command, metrics_command, reset_command,
    restore_command, delete_command, export_command, import_command, backup_command, create_command,
    learn_command, choose_command;

static const struct command *const commands[] = {
    &run_command,     &show_command,     &compare_command, &report_command,  &jobs_command,
    &watch_command,   &profiles_command, &status_command,  &metrics_command, &reset_command,
    &restore_command, &delete_command,   &export_command,  &import_command,  &backup_command,
    &create_command,  &learn_command,    &choose_command,
};

enum { COMMANDS = sizeof commands / sizeof(const struct command *) };

static bool help, version;

static const struct option_spec common_options[] = {
    OPTION_TEXT("socket", "PATH", &arguments.socket, "the daemon's socket, or tcp://HOST:PORT"),
    OPTION_FLAG("user", &arguments.user,
                "your own database, which `run` keeps, in place of a daemon"),
    OPTION_TEXT("database", "PATH", &arguments.database,
                "another database that no daemon is serving"),
    SECONDS_OPTION("timeout", &arguments.timeout, "how long to wait for an answer (default 30)"),
    OPTION_FLAG("json", &arguments.json, "print JSON"),
    OPTION_HELP(&help),
    OPTION_FLAG("version", &version, "print the version"),
    {0},
};

static const struct option_spec only_help[] = {OPTION_HELP(&help), {0}};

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
        printf("Usage: qremapctl %s [OPTION...] %s%s\n%s.\n\n%s", command->name,
               command->wraps_command ? "[--] " : "", command->operands ? command->operands : "",
               command->summary, command->help);
    } else {
        puts("Usage: qremapctl [OPTION...] COMMAND [ARGUMENT...]\n"
             "Shows and manages what qremapd has learned about when to remap.\n\nCommands:");
        for (size_t i = 0; i < COMMANDS; i++)
            printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
    }
    struct option_parser parser = parser_of(command);
    puts("\nOptions:");
    options_print_help(&parser, stdout);
    if (!command)
        printf("\n%s", overview);
}

static _Noreturn void mistake(const struct command *command, const char *text)
{
    fatal_usage("%.1024s; see 'qremapctl %s%s--help'", text, command ? command->name : "",
                command ? " " : "");
}

/* Reads the options that follow argv[0]. Leaves the rest in arguments.operands, and counts them. */
static int read_options(const struct command *command, int argc, char **argv)
{
    struct option_parser parser = parser_of(command);
    if (!options_parse(&parser, argc, argv))
        mistake(command, parser.fault);
    arguments.operands = parser.operands;
    return parser.operand_count;
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COMMANDS; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    mistake(NULL, text_format("there is no command '%s'", name).text);
}

static void read_operands(const struct command *command, int count)
{
    const char *form = command->operands;
    if (form && *form != '[' && count == 0)
        mistake(command, text_format("%s needs %s", command->name, form).text);
    if (form && strstr(form, "..."))
        return;
    int most = form ? 1 : 0;
    if (count > most)
        mistake(command, text_format("unexpected argument '%s'", arguments.operands[most]).text);
    if (form && count == 1 && strstr(form, "PROFILE"))
        json_object_set_new(arguments.params, "profile",
                            json_string(arguments_profile_name(*arguments.operands)));
}

/* Does not return after a mistake, --help or --version. */
static const struct command *read_command_line(int argc, char **argv)
{
    int count = read_options(NULL, argc, argv);
    if (count > 0 && strcmp(*arguments.operands, "help") == 0) {
        help = true;
        arguments.operands++;
        count--;
    }
    const struct command *command = count > 0 ? find_command(*arguments.operands) : NULL;
    if (command)
        count = read_options(command, count, arguments.operands);

    if (help)
        print_help(command);
    else if (version)
        puts("qremapctl " PACKAGE_VERSION);
    if (help || version)
        exit(CTL_OK);
    if (!command)
        mistake(NULL, "a command is missing");
    read_operands(command, count);
    if (arguments.socket && (arguments.database || arguments.user))
        mistake(command, "--socket excludes --user and --database");
    return command;
}

int main(int argc, char **argv)
{
    descriptors_occupy_standard();
    setlocale(LC_CTYPE, "");
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, children's exit statuses would be lost */
    json_set_alloc_funcs(memory_allocate, free);

    arguments.params = json_object();
    const struct command *command = read_command_line(argc, argv);
    output_hold();
    command->run();
    output_release();
    return CTL_OK;
}
