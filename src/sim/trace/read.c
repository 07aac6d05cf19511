#include "sim/trace/read.h"

#include <ctype.h>

#include "sim/trace/table.h"
#include "sim/trace/vt.h"

static bool is_json(struct input *input)
{
    const char *bytes;
    size_t size = input_peek(input, &bytes), at = 0;
    while (at < size && isspace((unsigned char)bytes[at]))
        at++;
    return at < size && bytes[at] == '{';
}

void trace_read(struct trace_builder *builder, FILE *in, const char *name)
{
    trace_builder_begin_file(builder, name);
    struct input *input = input_create(in, name, trace_builder_options(builder)->max_rows);
    if (is_json(input))
        vt_read(input, builder);
    else
        table_read(input, builder);
    input_destroy(input);
}
