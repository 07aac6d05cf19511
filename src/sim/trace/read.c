/* Tells which format a file has. */
#include <string.h>

#include "sim/trace/formats.h"

void trace_read(struct trace_builder *builder, FILE *in, const char *name)
{
    trace_builder_begin_file(builder, name);
    struct input *input = input_create(in, name);
    bool json = input->coming[strspn(input->coming, INPUT_BLANKS)] == '{';
    (json ? vt_read : table_read)(input, builder);
    input_destroy(input);
}
