/* Describes a command. Parsing, --help and bash completion all work from these descriptions. */
#ifndef QREMAP_CTL_COMMAND_H
#define QREMAP_CTL_COMMAND_H

#include <limits.h>

#include "ctl/session.h"

enum value_type {
    VALUE_FLAG,
    VALUE_PATH,
    VALUE_NAME,
    VALUE_COUNT,
    VALUE_NUMBER,
    VALUE_SECONDS,
    VALUE_STATE, /* a count, or "none" */
    VALUE_LIST,  /* counts with commas between them */
    VALUE_USER,  /* a name or a uid */
};

/* A list of options ends with {0}. */
struct command_option {
    const char *name;
    enum value_type type;
    const char *param; /* its name in session.params, such as "bound.growth"; or NULL */
    const char *help;
};

#define OWNER_OPTION                                                                               \
    {                                                                                              \
        "owner", VALUE_USER, "owner", "another user's profiles, for an admin"                      \
    }

#define OUTPUT_OPTION                                                                              \
    {                                                                                              \
        "output", VALUE_PATH, NULL, "write this file, whole or not at all"                         \
    }

/* The operands of a command that works on one profile. */
#define ONE_PROFILE .operands = "PROFILE", .least = 1, .most = 1, .names_profile = true

struct command {
    const char *name;
    const char *operands; /* as --help shows them */
    int least, most;      /* operands */
    bool names_profile;   /* the operand, if given, goes in session.params */
    bool wraps_command;   /* options end at the first operand, and the common ones do not apply */
    const char *summary;
    const char *help; /* what else to know, and examples */
    const struct command_option *options;
    void (*run)(struct session *session);
};

extern const struct command status_command, profiles_command, show_command, jobs_command,
    watch_command, report_command, metrics_command, run_command, reset_command, restore_command,
    delete_command, export_command, import_command, backup_command, create_command, learn_command,
    choose_command;

extern const struct command *const commands[]; /* ends with NULL */
extern const struct command_option common_options[];

/* Fills in the session. NULL if there is nothing to run: after a mistake, --help or --version. */
const struct command *command_parse(struct session *session, int argc, char **argv);

/* NULL for the help of qremapctl itself. */
void command_help(const struct command *command);

/* NULL, after saying so, if the text cannot be a profile's name. */
json_t *command_profile_name(struct session *session, const char *text);

#endif
