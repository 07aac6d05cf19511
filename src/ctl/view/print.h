/* Prints a command's result: as JSON with --json, else for people. */
#ifndef QREMAP_CTL_PRINT_H
#define QREMAP_CTL_PRINT_H

#include "output/table.h"

/* True if --json was given, and the value has been printed. */
bool print_as_json(const json_t *value);

/* On one line: for output that is written a value at a time. */
void print_json_item(const json_t *value, const char *after);

/* An array of texts, each after its prefix. */
void print_paragraphs(const json_t *texts, const char *first_prefix, const char *later_prefix);

/* Adds the name of a row's `owner` as `user`. */
void print_name_owner(json_t *row);

#endif
