/* Parses the command line, and explains it. */
#include "daemon/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sysexits.h>

#include "base/address.h"

static const char help[] =
    "Usage: qremapd [OPTION]...\n"
    "Advise parallel programs when to rebalance, and keep what their runs have taught.\n"
    "Stays in the foreground and logs to standard error.\n"
    "\n"
    "  -s, --socket PATH    listen here (" QREMAP_SYSTEM_SOCKET ")\n"
    "  -d, --database PATH  keep the profiles here (" QREMAP_SYSTEM_DATABASE ")\n"
    "  -c, --config PATH    read the settings here (" QREMAP_SYSTEM_CONFIG ")\n"
    "      --check-config   check the settings and exit\n"
    "  -q, --quiet          log only warnings and errors\n"
    "  -h, --help           show this help\n"
    "  -V, --version        show the version\n"
    "\n"
    "Example:\n"
    "  qremapd --socket ~/qremap.sock --database ~/qremap.db\n"
    "\n"
    "SIGHUP reloads the settings. SIGTERM saves everything and stops. See qremapd(8).\n";

enum { CHECK_CONFIG = 256 };

static const struct option long_options[] = {
    {"socket", required_argument, NULL, 's'}, {"database", required_argument, NULL, 'd'},
    {"config", required_argument, NULL, 'c'}, {"check-config", no_argument, NULL, CHECK_CONFIG},
    {"quiet", no_argument, NULL, 'q'},        {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},      {0},
};

static _Noreturn void exit_with_usage(void)
{
    fputs("Try 'qremapd --help'.\n", stderr);
    exit(EX_USAGE);
}

static const char *path_argument(const char *option)
{
    if (!*optarg) {
        fprintf(stderr, "qremapd: %s needs a path\n", option);
        exit_with_usage();
    }
    return optarg;
}

static void apply(struct options *options, int option)
{
    switch (option) {
    case 's':
        options->socket = path_argument("--socket");
        if (address_tcp_endpoint(optarg)) {
            fputs("qremapd: --socket needs a path; for TCP, set listen in qremapd.conf\n", stderr);
            exit_with_usage();
        }
        break;
    case 'd':
        options->database = path_argument("--database");
        break;
    case 'c':
        options->config = path_argument("--config");
        break;
    case CHECK_CONFIG:
        options->check_config = true;
        break;
    case 'q':
        options->quiet = true;
        break;
    case 'h':
        fputs(help, stdout);
        exit(EX_OK);
    case 'V':
        puts("qremapd " PACKAGE_VERSION);
        exit(EX_OK);
    default:
        exit_with_usage();
    }
}

struct options options_parse(int argc, char **argv)
{
    struct options options = {0};
    for (int option; (option = getopt_long(argc, argv, "s:d:c:qhV", long_options, NULL)) != -1;)
        apply(&options, option);
    if (options.check_config && !options.config && optind < argc)
        options.config = argv[optind++];
    if (optind < argc) {
        fprintf(stderr, "qremapd: unexpected argument '%s'\n", argv[optind]);
        exit_with_usage();
    }
    return options;
}
