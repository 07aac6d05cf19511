/* Reads the JSON that DARMA's vt writes for each rank: its LBDatafile. */
#ifndef QREMAP_SIM_TRACE_VT_H
#define QREMAP_SIM_TRACE_VT_H

#include "sim/trace/builder.h"
#include "sim/trace/input.h"

/* The input starts with '{', after any blanks. */
void vt_read(struct input *input, struct trace_builder *builder);

#endif
