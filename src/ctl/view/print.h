/* Prints a command's result to its session's output: as JSON with --json, else for people. */
#ifndef QREMAP_CTL_PRINT_H
#define QREMAP_CTL_PRINT_H

#include "ctl/session.h"
#include "output/table.h"

/* True if --json was given, and the value has been printed. */
bool print_as_json(struct session *session, const json_t *value);

/* Prints `if_empty` in place of a table without rows. */
void print_table(struct session *session, const struct table_column *columns, const json_t *rows,
                 const char *if_empty);
void print_record(struct session *session, const struct table_column *columns,
                  const json_t *record);

/* Adds the name of a row's `owner` as `user`. */
void print_name_owner(json_t *row);

#endif
