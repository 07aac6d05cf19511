/*
 * A trace as a run. A remap deals out the objects of the step just ended, longest first, each to
 * the rank with the least load so far. An object that had no row in that step is on its first rank.
 */
#ifndef QREMAP_SIM_TRACE_RUN_H
#define QREMAP_SIM_TRACE_RUN_H

#include "sim/run.h"
#include "sim/trace/trace.h"

/* The trace must outlive the run. */
struct run *trace_run_create(const struct trace *trace);
void trace_run_destroy(struct run *run);

#endif
