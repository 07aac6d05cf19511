/* qremapctl's command line. */
#ifndef QREMAP_CTL_COMMAND_LINE_H
#define QREMAP_CTL_COMMAND_LINE_H

#include "ctl/command.h"

/* Fills in the invocation. NULL if there is nothing to run: after a mistake, --help or --version.
 */
const struct command *command_line_parse(struct invocation *invocation, int argc, char **argv);

#endif
