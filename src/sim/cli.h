/* What the command lines of all the commands share. */
#ifndef QREMAP_SIM_CLI_H
#define QREMAP_SIM_CLI_H

#include "options/options.h"

enum { EXIT_USAGE = 2 };

/* argv[0] is the command's name. On a mistake, says what it is and returns false. */
bool cli_parse(struct option_parser *parser, int argc, char **argv);

/* The reader of --plot, whose target is a `const char *`. */
option_reader cli_read_plot;

#endif
