/* Prints a command's result to its invocation's output: as JSON with --json, else for people. */
#ifndef QREMAP_CTL_PRINT_H
#define QREMAP_CTL_PRINT_H

#include "ctl/invocation.h"
#include "output/table.h"

/* True if --json was given, and the value has been printed. */
bool print_as_json(struct invocation *invocation, const json_t *value);

/* On one line, without a line end: for output that is written a value at a time. */
void print_json_item(struct invocation *invocation, const json_t *value);

/* Prints `if_empty` in place of a table without rows. */
void print_table(struct invocation *invocation, const struct table_column *columns,
                 const json_t *rows, const char *if_empty);
void print_record(struct invocation *invocation, const struct table_column *columns,
                  const json_t *record);

/* Adds the name of a row's `owner` as `user`. */
void print_name_owner(json_t *row);

#endif
