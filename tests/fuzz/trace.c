/* Reads the input as a load trace, and remaps one that is accepted. */
#include <string.h>

#include "refusal.h"
#include "sim/trace/formats.h"
#include "sim/trace/trace_job.h"

/* A form feed starts the next file, so that one file per rank is covered too. */
static void add_files(struct trace_builder *builder, const uint8_t *bytes, size_t size)
{
    const uint8_t *end = memchr(bytes, '\f', size);
    size_t length = end ? (size_t)(end - bytes) : size;
    trace_read(builder, open_bytes(bytes, length), "input");
    if (end)
        add_files(builder, end + 1, size - length - 1);
}

static void remap(const struct trace *trace, enum trace_mapper mapper)
{
    struct job *job = trace_job_create(trace, mapper);
    struct load load = job->busy(job, job->steps / 2, job->steps - 1);
    assert(load.max >= 0 && load.mean <= load.max * 1.001);
    trace_job_destroy(job);
}

static void read_input(const uint8_t *bytes, size_t size)
{
    struct trace_options options = {.max_rows = 100000,
                                    .ranks = size & 1 ? 0 : 4,
                                    .local_ids = size & 2,
                                    .warpx_interval = size & 4 ? size / 8 % 5 : WARPX_UNKNOWN};
    struct trace_builder builder = {.options = options};
    add_files(&builder, bytes, size);
    struct trace *trace = trace_builder_finish(&builder);
    remap(trace, TRACE_GREEDY);
    remap(trace, TRACE_CURVE);
    trace_destroy(trace);
}
