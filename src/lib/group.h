/*
 * The processes that share a job. libqremap holds the logic of every call, and libqremap-mpi lends
 * it these collectives. Private to the two, which therefore come from one build.
 */
#ifndef QREMAP_LIB_GROUP_H
#define QREMAP_LIB_GROUP_H

#include <qremap/qremap.h>
#include <stdbool.h>
#include <stddef.h>

/* One quantity over the ranks that know it. All zero if none does. */
struct statistic {
    double max;
    double sum;
    double ranks;
};

static inline void statistic_add(struct statistic *into, const struct statistic *from)
{
    into->max = from->max > into->max ? from->max : into->max;
    into->sum += from->sum;
    into->ranks += from->ranks;
}

struct group {
    bool is_root; /* the one process that talks to the daemon */
    double (*now)(void);

    /* All NULL for a process on its own. Each works in place. */
    void (*reduce)(const struct group *group, struct statistic *values, size_t count);
    void (*sum_to_all)(const struct group *group, double *values, size_t count);
    void (*broadcast)(const struct group *group, void *bytes, size_t size);
};

/* qremap_open for a group, which outlives the job. NULL on all ranks or on none. */
qremap_job *qremap_internal_open(const struct group *group, const char *profile,
                                 const struct qremap_options *options);

/* Seconds on the job's stopwatch. */
double qremap_internal_elapsed(const qremap_job *job);

/* Writes one line to standard error. */
void qremap_internal_warn(const char *message);

#endif
