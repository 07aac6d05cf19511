/*
 * libqremap: advice on when to rebalance, for a program that knows its workers' loads.
 * No call blocks for long, exits or raises a signal. See qremap(3).
 */
#ifndef QREMAP_QREMAP_H
#define QREMAP_QREMAP_H

#ifdef __cplusplus
extern "C" {
#endif

/* A load that is not known. Advice then goes by step times alone. */
#define QREMAP_NO_LOAD (-1.0)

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
    int every;          /* report and advise on every n-th step only; default 1 */
    int ranks;          /* shown beside the job; libqremap-mpi fills it in */
    int reserved[15];
};

typedef struct qremap_job qremap_job;

/* `options` may be NULL. Returns NULL only when out of memory; every call accepts a NULL job. */
qremap_job *qremap_open(const char *profile, const struct qremap_options *options);

/* Ends a step, which began when the previous call returned. Returns 1 to advise a remap, else 0. */
int qremap_step(qremap_job *job, double max_load, double mean_load);

/* Ends a remap, asked for or not, which began when the previous call returned. */
void qremap_remapped(qremap_job *job);

/* The same two for a caller that does its own timing, in seconds. They ignore `every`. */
int qremap_report_step(qremap_job *job, double time, double max_load, double mean_load);
void qremap_report_remap(qremap_job *job, double cost);

enum qremap_source qremap_source(const qremap_job *job);

/* Frees the job. Returns 0 if the daemon confirmed that what it learned is on disk, else -1. */
int qremap_close(qremap_job *job);

const char *qremap_version(void);

#ifdef __cplusplus
}
#endif

#endif
