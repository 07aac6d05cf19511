/* A trace as a job, in which a remap gives the objects of the step just ended to a mapper. */
#ifndef QREMAP_SIM_TRACE_JOB_H
#define QREMAP_SIM_TRACE_JOB_H

#include "sim/job.h"
#include "sim/trace/trace.h"

/* They differ too in where they put an object that had no row in that step. */
enum trace_mapper {
    TRACE_GREEDY, /* on its first rank */
    TRACE_CURVE,  /* with the object before it */
};

/* The trace must outlive the job. */
struct job *trace_job_create(const struct trace *trace, enum trace_mapper mapper);
void trace_job_destroy(struct job *job);

#endif
