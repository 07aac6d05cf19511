/* What the names in a table's header say: which column is which, and the units of time. */
#ifndef QREMAP_SIM_TRACE_HEADER_H
#define QREMAP_SIM_TRACE_HEADER_H

#include "sim/trace/fields.h"

enum column { COLUMN_STEP, COLUMN_OBJECT, COLUMN_SECONDS, COLUMN_RANK, COLUMNS };
#define COLUMN_ABSENT SIZE_MAX

#define HEADER_UNITS "s, ms, us, ns, min or h"

/* Units are given as how many make a second, which is NaN for an unknown one. */
struct header {
    size_t places[COLUMNS];
    size_t found;      /* how many of those are not absent */
    double per_second; /* of COLUMN_SECONDS */
    bool wide;         /* it has a step, and then a column for each object */
};

/* Blanks may have split a unit from its name. Those fields are joined again. */
struct header header_read(struct fields *fields);

/* The usual name. */
const char *header_column_name(enum column column);

/* The unit of each field of a wide header, or 0 where that is no object. To be freed. */
double *header_object_units(const struct fields *fields);

#endif
