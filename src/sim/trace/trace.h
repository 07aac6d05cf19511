/* An application's measured loads: the seconds that each movable object took in each step. */
#ifndef QREMAP_SIM_TRACE_H
#define QREMAP_SIM_TRACE_H

#include "output/progress.h"
#include "sim/trace/trace_file.h"

/* Rows are sorted by step, then by object. An object without a row in a step has no load there. */
struct trace {
    size_t rows, steps, objects, ranks;
    uint64_t *step_numbers; /* [steps] as in the files */
    size_t *first_row;      /* [steps + 1] */
    uint32_t *object;       /* [rows] */
    double *seconds;        /* [rows] */
    uint32_t *first_rank;   /* [objects] */
};

void trace_destroy(struct trace *trace); /* accepts NULL */

struct trace_options {
    uint64_t ranks; /* 0: as many as the files tell of */
    bool local_ids; /* objects of the same name on different ranks are different objects */
};

struct trace_reader;

/* All failures of this reader are described in `error`. */
struct trace_reader *trace_reader_create(struct trace_options options, struct trace_error *error);
void trace_reader_destroy(struct trace_reader *reader);

/* Unless they name ranks, several files are one rank each. The name must outlive the reader. */
bool trace_reader_add(struct trace_reader *reader, FILE *in, const char *name,
                      struct progress *progress);

/* After the last file has been added, and only once. NULL on failure. */
struct trace *trace_reader_finish(struct trace_reader *reader);

#endif
