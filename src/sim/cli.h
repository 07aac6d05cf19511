/* qremap-sim's commands, and what they share. */
#ifndef QREMAP_SIM_CLI_H
#define QREMAP_SIM_CLI_H

#include "options/options.h"
#include "output/chart.h"
#include "output/fatal.h"
#include "output/table.h"

void compare_command(int argc, char **argv);
void replay_command(int argc, char **argv);
void solve_command(int argc, char **argv);
void learn_command(int argc, char **argv);

/* Exits with success if all the output was written. */
_Noreturn void cli_finish(void);

/* argv[0] is the command's name. */
void cli_parse(struct option_parser *parser, int argc, char **argv);

/* Sets the option's target to the name of an SVG file. */
option_reader cli_read_plot;
void cli_plot(const char *path, const struct chart *chart);

/* Prints rows under their columns, or any value as JSON if there are no columns, and frees it. */
void cli_print(const struct table_column *columns, json_t *value);

#endif
