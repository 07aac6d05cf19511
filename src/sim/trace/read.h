/* Reads one trace file, in whichever format it has. */
#ifndef QREMAP_SIM_TRACE_READ_H
#define QREMAP_SIM_TRACE_READ_H

#include <stdio.h>

#include "sim/trace/builder.h"

/* The name is for messages, and must outlive the builder. The stream stays the caller's. */
void trace_read(struct trace_builder *builder, FILE *in, const char *name);

#endif
