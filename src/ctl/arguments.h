/* What the command line says. */
#ifndef QREMAP_CTL_ARGUMENTS_H
#define QREMAP_CTL_ARGUMENTS_H

#include <jansson.h>

#include "options/options.h"
#include "qlearn/qlearn.h"

#define NOT_GIVEN UINT64_MAX

/* An option that only one file reads has its variable there. */
extern struct arguments {
    const char *socket, *database, *output; /* or NULL */
    bool user, json;
    double timeout;
    uint64_t job;
    json_t *params;  /* those that are parameters for the daemon, by their names there */
    char **operands; /* ends with NULL */

    /* What the command implies. */
    bool creates_database; /* if that is missing */
    bool private_output;   /* nobody else may read the file */
} arguments;

/* Returns the text, if it can be a profile's name. */
const char *arguments_profile_name(const char *text);

/* An option {name, PARAM_..., key, help} sets the parameter `key`, such as "bound.growth". */
#define PARAM_COUNT "N", .read = param_read_count
#define PARAM_NUMBER "X", .read = param_read_number
#define PARAM_STATE "STATE", .read = param_read_state /* a count, or "none" */
#define PARAM_LIST "N,N,...", .read = param_read_list
#define PARAM_USER "USER", .read = param_read_user /* a name or a uid */

option_reader param_read_count, param_read_number, param_read_state, param_read_list,
    param_read_user;

/* clang-format off */
#define OWNER_OPTION {"owner", PARAM_USER, "owner", "another user's profiles, for an admin"}
#define OUTPUT_OPTION                                                                              \
    OPTION_TEXT("output", "PATH", &arguments.output, "write this file, whole or not at all",       \
                .letter = 'o')
#define JOB_OPTION(help) OPTION_COUNT("job", "N", &arguments.job, 0, QLEARN_MAX_INTEGER, help)
#define SECONDS_OPTION(name, seconds, help) OPTION_NUMBER(name, "SECONDS", seconds, 0.01, 86400, help)
/* clang-format on */

#endif
