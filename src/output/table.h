/* One path from JSON values to what a command prints: a table, a record, or the JSON itself. */
#ifndef QREMAP_OUTPUT_TABLE_H
#define QREMAP_OUTPUT_TABLE_H

#include <jansson.h>
#include <stdbool.h>

#include "output/text.h"

/* How a number is shown. In any format a string is itself, a boolean yes or no, and the rest "-".
 */
enum table_format {
    TABLE_TEXT,    /* as TABLE_NUMBER, but aligned left */
    TABLE_COUNT,   /* 12345 */
    TABLE_NUMBER,  /* 26.244, 1.5e-07: five significant digits */
    TABLE_ROUGH,   /* 2, 3.5, 26: for a count that is a mean */
    TABLE_RATIO,   /* 1.071 */
    TABLE_PERCENT, /* 0.125 as 12.5% */
    TABLE_SECONDS, /* 17.0 us, 2.90 s, 3.5 h */
    TABLE_BYTES,   /* 1.5 MiB */
    TABLE_DATE,    /* seconds since 1970, in local time */
};

/* A list of columns ends with {0}. */
struct table_column {
    const char *key; /* "store.health" reaches into a nested object */
    const char *title;
    enum table_format format;
};

bool table_aligns_left(const struct table_column *column);

struct text table_format(double value, enum table_format format);

/* By the key of a column. NULL if there is none. */
const json_t *table_value(const json_t *row, const char *key);

/* NaN for anything else. */
double table_number(const json_t *value);

/* The text of one cell, not yet escaped. It lives as long as both the row and the buffer. */
const char *table_cell(const json_t *row, const struct table_column *column, struct text *buffer);

/* These escape control characters, and all that is not ASCII unless the program has called
 * setlocale(LC_CTYPE, ""). Lack of memory is fatal, and ferror tells of a stream that fails. */

/* An array of objects, one a line, under the titles. */
void table_print(FILE *out, const struct table_column *columns, const json_t *rows);

/* One object, as a line of title and value for each column. */
void table_print_record(FILE *out, const struct table_column *columns, const json_t *record);

/* Any value, indented, with numbers that read back exactly. */
void table_print_json(FILE *out, const json_t *value);

#endif
