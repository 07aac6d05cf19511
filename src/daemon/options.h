/* qremapd's command line. */
#ifndef QREMAP_DAEMON_OPTIONS_H
#define QREMAP_DAEMON_OPTIONS_H

#include <stdbool.h>

/* A path is NULL unless it was given. */
struct options {
    const char *socket;
    const char *database;
    const char *config;
    bool check_config;
    bool quiet;
};

/* Exits after --help, --version or a mistake. */
struct options options_parse(int argc, char **argv);

#endif
