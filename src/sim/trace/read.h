/* Reads one trace file, in whichever format it has. */
#ifndef QREMAP_SIM_TRACE_READ_H
#define QREMAP_SIM_TRACE_READ_H

#include "output/progress.h"
#include "sim/trace/builder.h"

/* The name is for messages, and must outlive the builder. The stream stays the caller's. */
bool trace_read(struct trace_builder *builder, FILE *in, const char *name,
                struct progress *progress, struct failure *failure);

#endif
