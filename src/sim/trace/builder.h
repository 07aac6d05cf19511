/* Gathers the rows that the readers of the formats find, and makes a trace of them. */
#ifndef QREMAP_SIM_TRACE_BUILDER_H
#define QREMAP_SIM_TRACE_BUILDER_H

#include "sim/trace/trace.h"

#define WARPX_UNKNOWN UINT64_MAX /* an interval that was not given */

struct trace_options {
    size_t max_rows;         /* and lines; at most TRACE_MAX_ROWS */
    uint64_t ranks;          /* 0: as many as the files tell of */
    bool local_ids;          /* objects of the same name on different ranks are different objects */
    uint64_t warpx_interval; /* over which WarpX's timers sum their costs, or 0 if they do not */
};

struct trace_record {
    uint64_t step;
    const char *object;
    double seconds;
    bool has_rank;
    uint64_t rank;
    bool unmovable;
    size_t line;
};

/* Starts as zeros, but for its options. */
struct trace_builder {
    struct trace_options options;
    enum trace_format format; /* set by the readers */
    size_t row_count;         /* the rows are numbered as they are added */

    /* The rest is private. */
    struct trace_row *rows;
    struct trace_file *files;
    struct trace_object *by_name, **objects;
    size_t row_room, file_count, file_room, object_count, object_room;
    uint32_t last_line; /* lines are numbered through all the files */
    size_t files_with_rows;
    size_t named_ranks; /* one more than the highest that a row names, or 0 */
    bool names_rank_0;
};

/* Unless they name ranks, several files are one rank each. The name must outlive the builder. */
void trace_builder_begin_file(struct trace_builder *builder, const char *name);

void trace_builder_add(struct trace_builder *builder, const struct trace_record *record);

/* Adds the rows from `first_row` up to `end_row` again, for each step from `first` to `last`. */
void trace_builder_repeat(struct trace_builder *builder, size_t first_row, size_t end_row,
                          uint64_t first, uint64_t last);

/* After the last file. Frees what the builder holds. */
struct trace *trace_builder_finish(struct trace_builder *builder);

#endif
