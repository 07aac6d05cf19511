/* The fields of one line of a table, and the numbers in them. */
#ifndef QREMAP_SIM_TRACE_FIELDS_H
#define QREMAP_SIM_TRACE_FIELDS_H

#include "sim/trace/input.h"

/* Starts as zeros, but for its input. */
struct fields {
    struct input *input; /* which is told of faults, at its latest line */
    const char *line;    /* that was split */
    char separator;
    size_t count; /* up to the last that is not empty */
    size_t seen;  /* the empty ones after that too */

    char *text;
    uint32_t *starts;
    size_t text_size, text_room, start_room;

    /* The first line with each of these in a load, or 0. */
    size_t decimal_point;
    size_t decimal_comma;
    size_t doubtful_comma; /* as in 1,234 */
};

void fields_free(struct fields *fields);

/* A separator of ' ' stands for any run of blanks. */
void fields_split(struct fields *fields, const char *line, char separator);

/* Splits the next line that is neither empty nor a comment, at the same separator. */
bool fields_next_row(struct fields *fields);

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

#endif
