/* What a command works with: its arguments, its output and its line to a daemon. */
#ifndef QREMAP_CTL_SESSION_H
#define QREMAP_CTL_SESSION_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "ctl/ctl.h"

struct session {
    json_t *params;  /* the arguments that are parameters for the daemon, by their names there */
    json_t *options; /* the other options, by their long names */
    char **operands; /* ends with NULL */

    /* Held back until the command has ended, so that a slow reader keeps no database locked. */
    FILE *out;
    const char *out_path; /* NULL: standard output */
    bool out_owner_only;

    enum ctl_status status; /* of the first failure */

    struct client *client;         /* NULL until the first call */
    struct userdb *userdb;         /* set, and locked, while a private daemon serves it */
    struct private_daemon *daemon; /* that daemon */
    bool creates_database;
};

bool session_flag(const struct session *session, const char *option);
const char *session_text(const struct session *session, const char *option); /* or NULL */
double session_number(const struct session *session, const char *option, double otherwise);

/* Says what went wrong, sets the exit status and returns false. */
bool session_fail(struct session *session, enum ctl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Members of the daemon's replies. One that is missing reads as "" or 0. */
const char *member_text(const json_t *object, const char *key);
double member_number(const json_t *object, const char *key);

#endif
