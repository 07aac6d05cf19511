/*
 * libqremap: advice on when to rebalance, for a program that knows its workers' loads.
 * No call blocks for long, exits or raises a signal. See qremap(3).
 */
#ifndef QREMAP_QREMAP_H
#define QREMAP_QREMAP_H

#ifdef __cplusplus
extern "C" {
#endif

#define QREMAP_VERSION_MAJOR 0
#define QREMAP_VERSION_MINOR 2
#define QREMAP_VERSION_PATCH 0

/* For #if. qremap_version gives the version of the library that was loaded. */
#define QREMAP_VERSION_AT_LEAST(major, minor)                                                      \
    (QREMAP_VERSION_MAJOR * 1000 + QREMAP_VERSION_MINOR >= (major)*1000 + (minor))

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
    int unit;           /* of the loads: an enum qremap_unit */
    int every;          /* advise on every n-th step only; by default, as often as is cheap */
    int ranks;          /* shown beside the job; libqremap-mpi fills it in */
    int steps;          /* the run's planned length, if it is known */
    int reserved[14];
};

typedef struct qremap_job qremap_job;

/* `options` may be NULL. Returns NULL only when out of memory; every call accepts a NULL job. */
qremap_job *qremap_open(const char *profile, const struct qremap_options *options);

/* Ends a step, which began when the previous call returned. Returns 1 to advise a remap, else 0. */
int qremap_step(qremap_job *job, double max_load, double mean_load);

/* Ends a remap, asked for or not, which began when the previous call returned. */
void qremap_remapped(qremap_job *job);

/* Frees the job. Returns 0 if the daemon confirmed that what it learned is on disk, else -1. */
int qremap_close(qremap_job *job);

/* For programs that can remap only now and then, or that know more */

/* Ends a step after which no remap can follow, unless qremap_ask advises one. */
void qremap_step_only(qremap_job *job, double max_load, double mean_load);

/* Makes the next call that ends a step end this many. Its loads are then their sums. */
void qremap_set_steps(qremap_job *job, int count);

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

/* Weights */

/* qremap_step or, if `can_remap` is 0, qremap_step_only, given the load of every worker. */
int qremap_step_loads(qremap_job *job, const double *loads, int count, int can_remap);

/*
 * Aims the remap that is about to happen: multiply the weight of all the work that worker w holds
 * by weights[w], and partition as usual. All are 1 unless the steps came from qremap_step_loads.
 */
void qremap_weights(qremap_job *job, double *weights, int count);

/* Timing */

/*
 * qremap_resume leaves out the time since the previous call, such as that of output. To leave out
 * the middle of a step or remap, make that previous call qremap_pause.
 */
void qremap_pause(qremap_job *job);
void qremap_resume(qremap_job *job);

/* Gives the seconds of the step, plan or remap that the next call ends, in place of the clock's. */
void qremap_set_elapsed(qremap_job *job, double seconds);

/* qremap_step and qremap_remapped with the caller's own seconds. Each step gets its own advice. */
int qremap_report_step(qremap_job *job, double time, double max_load, double mean_load);
void qremap_report_remap(qremap_job *job, double cost);

enum qremap_source qremap_source(const qremap_job *job);

const char *qremap_version(void);

#ifdef __cplusplus
}
#endif

#endif
