/*
 * libqremap: advice on when to remap, and with what weights, for a program that knows its workers'
 * loads. No call blocks for long, exits or raises a signal. See qremap(3).
 */
#ifndef QREMAP_QREMAP_H
#define QREMAP_QREMAP_H

#ifdef __cplusplus
extern "C" {
#endif

#define QREMAP_VERSION_MAJOR 0
#define QREMAP_VERSION_MINOR 3
#define QREMAP_VERSION_PATCH 0

/* For #if. qremap_version gives the version of the library that was loaded. */
#define QREMAP_VERSION_AT_LEAST(major, minor)                                                      \
    (QREMAP_VERSION_MAJOR * 1000 + QREMAP_VERSION_MINOR >= (major)*1000 + (minor))

#define QREMAP_MAX_KINDS 8

/* A load that is not known. Advice then goes by step times alone. */
#define QREMAP_NO_LOAD (-1.0)

/* Any argument of qremap_ask that is not known. */
#define QREMAP_UNKNOWN (-1)

enum qremap_unit {
    QREMAP_WORK,   /* anything proportional to busy time, such as particles */
    QREMAP_SECONDS /* busy time itself, without waiting */
};

/* Who is advising. */
enum qremap_source { QREMAP_OFF, QREMAP_LOCAL, QREMAP_DAEMON };

/* Zero it, then set what you need: zero selects each default. */
struct qremap_options {
    const char *socket; /* the daemon's address; default QREMAP_SOCKET, else the system socket */
    double timeout;     /* the longest that a step waits for the daemon; default 0.1 seconds */
    double remap_cost;  /* a guess in seconds, used until a remap has been timed */
    int unit;           /* of the loads: an enum qremap_unit. With kinds they are seconds */
    int every;          /* advise on every n-th step only; by default, as often as is cheap */
    int ranks;          /* shown beside the job; libqremap-mpi fills it in */
    int steps;          /* the job's planned length, if it is known */
    const char *kinds;  /* of the items that steps count, such as "cells,particles" */
    const double *most; /* for each kind, the count that a worker has room for; 0 for no limit */
    int reserved[10];
};

/* Zero it too. */
struct qremap_step_options {
    double seconds;   /* that the step took; by default, those since the previous call returned */
    int steps;        /* that the call ends, with their summed loads but one step's counts */
    int cannot_remap; /* no remap can follow, unless qremap_ask advises one */
    int reserved[8];
};

typedef struct qremap_job qremap_job;

/* `options` may be NULL. Returns NULL only when out of memory; every call accepts a NULL job. */
qremap_job *qremap_open(const char *profile, const struct qremap_options *options);

/*
 * Ends a step, given loads[worker] and counts[worker * kinds + kind]. Each pointer may be NULL.
 * Returns 1 to advise a remap, else 0.
 */
int qremap_end_step(qremap_job *job, const double *loads, const double *counts, int workers,
                    const struct qremap_step_options *options);

/*
 * Aims the remap that is about to happen: weights[worker * kinds + kind] is that of one item which
 * the worker now holds. Returns 1 if they were learned. Else all are 1, and it returns 0.
 */
int qremap_item_weights(qremap_job *job, double *weights, int workers);

/* Ends a remap, advised or not, which began when the previous call returned. */
void qremap_remapped(qremap_job *job);

/* Frees the job. Returns 0 if the daemon confirmed that what it learned is on disk, else -1. */
int qremap_close(qremap_job *job);

/* For programs that have weights of their own, can remap only now and then, or know more */

/*
 * Aims the remap that is about to happen: multiply the weight of all the work that worker w holds
 * by the factor weights[w]. All are 1 unless the steps gave the loads of `count` workers.
 */
void qremap_weights(qremap_job *job, double *weights, int count);

/*
 * A remap is possible now: returns 1 to advise it. The loads are those that the coming steps will
 * have without it, and `remap_cost` is its seconds right now. Each may be QREMAP_UNKNOWN.
 * The time since the previous call, such as a regrid's, is left out.
 */
int qremap_ask(qremap_job *job, double max_load, double mean_load, int steps_to_next,
               double remap_cost);

/*
 * Ends the working out of a mapping, which began when the previous call returned. The busiest
 * worker would have `planned_max` under it. Returns 1 to adopt it, and 0 to turn it down.
 */
int qremap_ask_plan(qremap_job *job, double planned_max);

/*
 * qremap_resume leaves out the time since the previous call, such as that of output. To leave out
 * the middle of a step or remap, make that previous call qremap_pause.
 */
void qremap_pause(qremap_job *job);
void qremap_resume(qremap_job *job);

/* Gives the seconds of the step, plan or remap that the next call ends, in place of the clock's. */
void qremap_set_elapsed(qremap_job *job, double seconds);

enum qremap_source qremap_source(const qremap_job *job);

const char *qremap_version(void);

/* Shorthands for qremap_end_step without counts, and for qremap_remapped */

/* With `cannot_remap` the opposite of `can_remap`. */
int qremap_step_loads(qremap_job *job, const double *loads, int count, int can_remap);

/* With only the greatest and the mean load. The second sets `cannot_remap`. */
int qremap_step(qremap_job *job, double max_load, double mean_load);
void qremap_step_only(qremap_job *job, double max_load, double mean_load);

/* Gives `steps` for the next call that ends a step. */
void qremap_set_steps(qremap_job *job, int count);

/* qremap_step and qremap_remapped with the caller's own seconds. Each step gets its own advice. */
int qremap_report_step(qremap_job *job, double time, double max_load, double mean_load);
void qremap_report_remap(qremap_job *job, double cost);

#ifdef __cplusplus
}
#endif

#endif
