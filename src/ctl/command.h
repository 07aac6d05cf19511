/* Describes a command. Parsing, --help and bash completion all work from these descriptions. */
#ifndef QREMAP_CTL_COMMAND_H
#define QREMAP_CTL_COMMAND_H

#include "ctl/arguments.h"
#include "ctl/ctl.h"

struct command {
    const char *name;
    /* As --help shows them: [X] is optional, and X... repeats. One PROFILE becomes a parameter. */
    const char *operands;
    bool wraps_command; /* options end at the first operand, and the common ones do not apply */
    const char *summary;
    const char *help; /* what else to know, and examples */
    const struct option_spec *options;
    void (*run)(void); /* prints to stdout, and ends the program on an error */
};

#endif
