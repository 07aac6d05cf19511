/* Reads the input as a load trace, and remaps one that is accepted. */
#include <string.h>

#include "fuzz.h"
#include "sim/trace/trace_run.h"

/* A form feed starts the next file, so that one file per rank is covered too. */
static bool add_files(struct trace_reader *reader, const uint8_t *bytes, size_t size)
{
    const uint8_t *end = memchr(bytes, '\f', size);
    size_t length = end ? (size_t)(end - bytes) : size;
    FILE *file = fmemopen((void *)bytes, length, "r");
    bool added = trace_reader_add(reader, file, "input", NULL);
    fclose(file);
    return added && (!end || add_files(reader, end + 1, size - length - 1));
}

static void remap(const struct trace *trace)
{
    struct run *run = trace_run_create(trace);
    struct load load = run->busy(run, run->steps / 2, run->steps - 1);
    assert(load.max >= 0 && load.mean <= load.max * 1.001);
    trace_run_destroy(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct trace_error error = {""};
    struct trace_options options = {.ranks = size & 1 ? 0 : 4, .local_ids = size & 2};
    struct trace_reader *reader = trace_reader_create(options, &error);
    struct trace *trace = add_files(reader, bytes, size) ? trace_reader_finish(reader) : NULL;
    trace_reader_destroy(reader);
    assert(trace || error.message[0]);
    if (trace)
        remap(trace);
    trace_destroy(trace);
    return 0;
}
