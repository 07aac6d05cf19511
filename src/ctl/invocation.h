/* One invocation of qremapctl: its arguments, its output and its connection to a daemon. */
#ifndef QREMAP_CTL_INVOCATION_H
#define QREMAP_CTL_INVOCATION_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "ctl/ctl.h"
#include "ctl/member.h"

struct invocation {
    json_t *params;  /* the arguments that are parameters for the daemon, by their names there */
    json_t *options; /* the other options, by their long names */
    char **operands; /* ends with NULL */

    /* Held back until the command has ended, so that a failure leaves no half of a result. */
    FILE *out;
    const char *out_path; /* NULL: standard output */
    bool out_owner_only;

    enum ctl_status status; /* of the first failure */

    struct daemon_link *link; /* NULL until the first call */
    bool creates_database;
};

bool invocation_flag(const struct invocation *invocation, const char *option);
const char *invocation_text(const struct invocation *invocation, const char *option); /* or NULL */
double invocation_number(const struct invocation *invocation, const char *option, double otherwise);

/* Says what went wrong, sets the exit status and returns false. */
bool invocation_fail(struct invocation *invocation, enum ctl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* NULL, after saying so, if the text cannot be a profile's name. */
json_t *invocation_profile_name(struct invocation *invocation, const char *text);

#endif
