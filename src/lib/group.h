/*
 * libqremap holds the logic of every call, and libqremap-mpi lends it a group's collectives.
 * Private to the two, which therefore come from one build.
 */
#ifndef QREMAP_LIB_GROUP_H
#define QREMAP_LIB_GROUP_H

#include "gather/group.h"

/* qremap_open for a group, which outlives the job. NULL on all ranks or on none. */
qremap_job *qremap_internal_open(struct group *group, const char *profile,
                                 const struct qremap_options *options);

/* Seconds on the job's stopwatch. */
double qremap_internal_elapsed(const qremap_job *job);

/* Writes one line to standard error. */
void qremap_internal_warn(const char *message);

#endif
