/* The command line of qremapd. */
#ifndef QREMAP_DAEMON_COMMAND_LINE_H
#define QREMAP_DAEMON_COMMAND_LINE_H

#include <stdbool.h>

/* A path that was not given is NULL. */
struct command_line {
    const char *socket;
    const char *database;
    const char *config;
    const char *private_for; /* "job" or "command" for a private daemon */
    bool check_config;
    bool quiet;
};

/* Exits after --help, --version or a mistake. */
struct command_line command_line_read(int argc, char **argv);

#endif
