/* Describes a command. Parsing, --help and bash completion all work from these descriptions. */
#ifndef QREMAP_CTL_COMMAND_H
#define QREMAP_CTL_COMMAND_H

#include <limits.h>

#include "ctl/invocation.h"
#include "options/options.h"

/*
 * An option is {name, VALUE_..., key, help}. Its value goes into invocation.params under the key,
 * such as "bound.growth", or without a key into invocation.options under its name.
 */
#define VALUE_FLAG .read = command_read_flag
#define VALUE_PATH "PATH", .read = command_read_path
#define VALUE_NAME "NAME", .read = command_read_name
#define VALUE_COUNT "N", .read = command_read_count
#define VALUE_NUMBER "X", .read = command_read_number
#define VALUE_SECONDS "SECONDS", .read = command_read_seconds
#define VALUE_STATE "STATE", .read = command_read_state /* a count, or "none" */
#define VALUE_LIST "N,N,...", .read = command_read_list
#define VALUE_USER "USER", .read = command_read_user /* a name or a uid */

option_reader command_read_flag, command_read_path, command_read_name, command_read_count,
    command_read_number, command_read_seconds, command_read_state, command_read_list,
    command_read_user;

/* clang-format off */
#define OWNER_OPTION {"owner", VALUE_USER, "owner", "another user's profiles, for an admin"}
#define OUTPUT_OPTION {"output", VALUE_PATH, NULL, "write this file, whole or not at all", 'o'}
/* clang-format on */

/* The operands of a command that works on one profile. */
#define ONE_PROFILE .operands = "PROFILE", .least = 1, .most = 1, .names_profile = true

struct command {
    const char *name;
    const char *operands; /* as --help shows them */
    int least, most;      /* operands */
    bool names_profile;   /* the operand, if given, goes in invocation.params */
    bool wraps_command;   /* options end at the first operand, and the common ones do not apply */
    bool prints_on_failure;
    const char *summary;
    const char *help; /* what else to know, and examples */
    const struct option_spec *options;
    void (*run)(struct invocation *invocation);
};

#endif
