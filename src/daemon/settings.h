/* The settings, and the INI file that changes them: see qremapd.conf(5). */
#ifndef QREMAP_DAEMON_SETTINGS_H
#define QREMAP_DAEMON_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/address.h"

enum { SETTINGS_TEXT_SIZE = 200 }; /* the longest line that inih reads */

struct settings {
    char socket[SETTINGS_TEXT_SIZE];
    char database[SETTINGS_TEXT_SIZE];

    struct address listen; /* without a host: every address; without a port: no TCP */
    char munge_socket[SETTINGS_TEXT_SIZE]; /* empty: MUNGE's default */
    uint64_t auth_timeout;
    uint64_t peer_timeout;

    /* For each user */
    uint64_t max_connections;
    uint64_t max_jobs;
    uint64_t max_profiles;
    uint64_t max_pairs;
};

extern const struct settings settings_defaults;

/*
 * Reads a file over the defaults; NULL means the system's file, which need not exist. Logs each
 * mistake, and then returns false and leaves `settings` alone.
 */
bool settings_read(const char *path, struct settings *settings);

#endif
