/* An application's measured loads: the seconds that each object took in each step. */
#ifndef QREMAP_SIM_TRACE_H
#define QREMAP_SIM_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The largest trace that is read. */
enum {
    TRACE_MAX_ROWS = 200000000, /* and as many lines, in all files together */
    TRACE_MAX_LINE_MIB = 256,   /* the same for one phase of JSON */
    TRACE_MAX_RANKS = 16777216,
};
#define TRACE_MAX_STEP 0x1p53
#define TRACE_MAX_SECONDS 1e15

enum trace_format { TRACE_TABLE, TRACE_VT, TRACE_WARPX };

/*
 * Objects are numbered in order of name, the movable ones first. Rows are sorted by step, then by
 * object. An object without a row in a step has no load there.
 */
struct trace {
    enum trace_format format;
    size_t rows, steps, objects, movable_objects, ranks;
    uint64_t *step_numbers; /* [steps] as in the files */
    size_t *first_row;      /* [steps + 1] */
    uint32_t *object;       /* [rows] */
    double *seconds;        /* [rows] */
    uint32_t *first_rank;   /* [objects] */
};

void trace_destroy(struct trace *trace);

/* How many of a step's rows are of movable objects. */
size_t trace_movable_rows(const struct trace *trace, size_t step);

/* Fatal if the names do not follow the work from step to step, so that no replay can be right. */
void trace_check_names(const struct trace *trace, const char *file);

#endif
