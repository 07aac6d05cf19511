/* The fields of one line of a table, and the numbers in them. */
#ifndef QREMAP_SIM_TRACE_FIELDS_H
#define QREMAP_SIM_TRACE_FIELDS_H

#include <csv.h>
#include <stdint.h>

#include "sim/trace/input.h"

struct fields {
    struct input *input; /* which is told of faults, at its latest line */
    char separator;
    size_t count; /* up to the last that is not empty */
    size_t seen;  /* the empty ones after that too */

    struct csv_parser parser;
    char *text;
    size_t text_size, text_room;
    uint32_t *starts;
    size_t start_room;

    /* The first line with each of these in a load, or 0. */
    size_t decimal_point;
    size_t decimal_comma;
    size_t doubtful_comma; /* as in 1,234 */
};

void fields_init(struct fields *fields, struct input *input);
void fields_free(struct fields *fields);

/* A separator of ' ' stands for any run of blanks. */
void fields_split(struct fields *fields, const char *line, char separator);

/* Puts each field for which `continues` holds back on the end of the one before. */
void fields_join(struct fields *fields, bool (*continues)(const char *before, const char *field));

/* Empty if there is no such field. */
const char *fields_text(const struct fields *fields, size_t index);

/* Takes a decimal comma too. NaN for anything but a finite number. */
double fields_number(const struct fields *fields, size_t index);
bool fields_is_number(const struct fields *fields, size_t index);
bool fields_is_whole(const struct fields *fields, size_t index);

/* Empty, or NaN or NA as programs write it. */
bool fields_is_missing(const struct fields *fields, size_t index);

/* These fail the input, and name the column, unless the field is in range. */
uint64_t fields_count(const struct fields *fields, size_t index, const char *column, double most);
double fields_load(struct fields *fields, size_t index, const char *column);

/* At the end of the file: fails the input if the meaning of its commas is still in doubt. */
void fields_check_commas(struct fields *fields);

#endif
