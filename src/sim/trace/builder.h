/* Gathers the rows that the readers of the formats find, and makes a trace of them. */
#ifndef QREMAP_SIM_TRACE_BUILDER_H
#define QREMAP_SIM_TRACE_BUILDER_H

#include "sim/trace/trace.h"

struct trace_options {
    size_t max_rows; /* and lines; at most TRACE_MAX_ROWS */
    uint64_t ranks;  /* 0: as many as the files tell of */
    bool local_ids;  /* objects of the same name on different ranks are different objects */
    bool has_warpx_interval;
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

struct trace_builder;

struct trace_builder *trace_builder_create(struct trace_options options);
void trace_builder_destroy(struct trace_builder *builder);

const struct trace_options *trace_builder_options(const struct trace_builder *builder);

/* Unless they name ranks, several files are one rank each. The name must outlive the builder. */
void trace_builder_begin_file(struct trace_builder *builder, const char *name);

/* The default is TRACE_TABLE. */
void trace_builder_set_format(struct trace_builder *builder, enum trace_format format);

void trace_builder_add(struct trace_builder *builder, const struct trace_record *record);

/* The rows are numbered as they are added. This is the next one's number. */
size_t trace_builder_row_count(const struct trace_builder *builder);

/* Adds the rows from `first_row` up to `end_row` again, for each step from `first` to `last`. */
void trace_builder_repeat(struct trace_builder *builder, size_t first_row, size_t end_row,
                          uint64_t first, uint64_t last);

/* After the last file, and only once. */
struct trace *trace_builder_finish(struct trace_builder *builder);

#endif
