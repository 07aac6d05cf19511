/* What the names in a table's header say: which column is which, and the units of time. */
#ifndef QREMAP_SIM_TRACE_HEADER_H
#define QREMAP_SIM_TRACE_HEADER_H

#include "sim/trace/fields.h"

enum column { COLUMN_STEP, COLUMN_OBJECT, COLUMN_SECONDS, COLUMN_RANK, COLUMNS };
#define COLUMN_ABSENT SIZE_MAX

/* Units are given as how many make a second, which is NaN for an unknown one. */
struct header {
    size_t places[COLUMNS];
    size_t found;        /* how many of those are not absent */
    const char *missing; /* the first that a long table needs and it lacks, or NULL */
    double per_second;   /* of COLUMN_SECONDS */
    bool wide;           /* it has a step, and then a column for each object */
    bool transposed;     /* it is wide with a column for each step, the first at COLUMN_STEP */
};

struct wide_column {
    double per_second; /* 0 if it holds no loads */
    uint64_t step;     /* in a transposed table */
    bool is_group;     /* such as a layer: the objects of each are balanced apart */
    char *group;       /* for the reader: the one that the rows are of */
    bool may_be_label; /* an object whose name is unlike the others', until it has a fraction */
};

/* Blanks may have split a unit from its name. Those fields are joined again. */
struct header header_read(struct fields *fields);

/* Such as "total" or "note". */
bool header_is_extra(const char *name);

/* One for each field of a wide header. To be freed. */
struct wide_column *header_wide_columns(const struct fields *fields, const struct header *header);

#endif
