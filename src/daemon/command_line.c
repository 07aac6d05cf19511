/* The options of qremapd, and its --help. */
#include "daemon/command_line.h"

#include <stdlib.h>
#include <sysexits.h>

#include "base/address.h"
#include "daemon/log.h"
#include "options/options.h"

static _Noreturn void exit_with_help(const struct option_parser *parser)
{
    puts("Usage: qremapd [OPTION]...\n"
         "Advise parallel programs when to remap, and keep what their jobs have taught.\n"
         "Stays in the foreground and logs to standard error.\n");
    options_print_help(parser, stdout);
    puts("\nExample:\n"
         "  qremapd --socket ~/qremap.sock --database ~/qremap.db\n\n"
         "SIGHUP reloads the settings. SIGTERM saves everything and stops. See qremapd(8).");
    exit(EX_OK);
}

static _Noreturn void exit_with_mistake(const char *mistake)
{
    log_error("%s", mistake);
    fputs("Try 'qremapd --help'.\n", stderr);
    exit(EX_USAGE);
}

struct command_line command_line_read(int argc, char **argv)
{
    struct command_line line = {0};
    bool help = false, version = false;
    const struct option_spec options[] = {
        OPTION_TEXT("socket", "PATH", &line.socket, "listen here\n(" QREMAP_SYSTEM_SOCKET ")",
                    .letter = 's'),
        OPTION_TEXT("database", "PATH", &line.database,
                    "keep the profiles here\n(" QREMAP_SYSTEM_DATABASE ")", .letter = 'd'),
        OPTION_TEXT("config", "PATH", &line.config,
                    "read the settings here\n(" QREMAP_SYSTEM_CONFIG ")", .letter = 'c'),
        OPTION_FLAG("check-config", &line.check_config, "check the settings and exit"),
        OPTION_FLAG("quiet", &line.quiet, "log only warnings and errors", .letter = 'q'),
        OPTION_TEXT("private-for", "WHOM", &line.private_for,
                    "for qremapctl and the libraries: serve\none job or command"),
        OPTION_HELP(&help),
        OPTION_FLAG("version", &version, "print the version", .letter = 'V'),
        {0},
    };
    struct option_parser parser = {.options = options};
    if (!options_parse(&parser, argc, argv))
        exit_with_mistake(parser.fault);
    if (help)
        exit_with_help(&parser);
    if (version) {
        puts("qremapd " PACKAGE_VERSION);
        exit(EX_OK);
    }
    if (line.check_config && !line.config && *parser.operands)
        line.config = *parser.operands++;
    if (*parser.operands) {
        snprintf(parser.fault, sizeof parser.fault, "unexpected argument '%s'", *parser.operands);
        exit_with_mistake(parser.fault);
    }
    if (line.socket && address_tcp_endpoint(line.socket))
        exit_with_mistake("--socket needs a path; for TCP, set listen in qremapd.conf");
    return line;
}
