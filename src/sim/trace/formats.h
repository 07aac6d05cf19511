/* The readers, which add the rows of one whole file to the builder. */
#ifndef QREMAP_SIM_TRACE_FORMATS_H
#define QREMAP_SIM_TRACE_FORMATS_H

#include "sim/trace/builder.h"
#include "sim/trace/fields.h"

/* Any of the following. The name is for messages, and must outlive the builder. */
void trace_read(struct trace_builder *builder, FILE *in, const char *name);

/* Text, however a program or a spreadsheet has laid it out. */
void table_read(struct input *input, struct trace_builder *builder);

/* The JSON that DARMA's vt writes for each rank: its LBDatafile. */
void vt_read(struct input *input, struct trace_builder *builder);

/* WarpX's LoadBalanceCosts. False, with nothing read, unless given its header or first row. */
bool warpx_read(struct fields *fields, bool comment, struct trace_builder *builder);

#endif
