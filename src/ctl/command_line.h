/* qremapctl's command line. */
#ifndef QREMAP_CTL_COMMAND_LINE_H
#define QREMAP_CTL_COMMAND_LINE_H

#include "ctl/command.h"

/* Fills in `arguments`. Does not return after a mistake, --help or --version. */
const struct command *command_line_parse(int argc, char **argv);

#endif
