/* Reads a trace in text, however a program or a spreadsheet has laid it out. */
#ifndef QREMAP_SIM_TRACE_TABLE_H
#define QREMAP_SIM_TRACE_TABLE_H

#include "sim/trace/builder.h"
#include "sim/trace/input.h"

void table_read(struct input *input, struct trace_builder *builder);

#endif
