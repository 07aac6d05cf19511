/* Reads the table of WarpX's reduced diagnostic LoadBalanceCosts. */
#ifndef QREMAP_SIM_TRACE_WARPX_H
#define QREMAP_SIM_TRACE_WARPX_H

#include "sim/trace/builder.h"
#include "sim/trace/fields.h"

/*
 * False, with nothing read, unless the fields are such a table's header or first row. Otherwise it
 * reads to the end of their input, and input_failed tells the result.
 */
bool warpx_read(struct fields *fields, bool comment, struct trace_builder *builder);

#endif
