/* The live jobs: each feeds its reports to an advisor, and its profile's history when it ends. */
#ifndef QREMAP_DAEMON_JOBS_H
#define QREMAP_DAEMON_JOBS_H

#include "daemon/state/profiles.h"
#include "daemon/state/series.h"

/* What every step touches comes first. */
struct job {
    UT_hash_handle hh;
    int64_t id;
    struct job **list; /* of its connection */
    struct advisor_job *advisor;
    struct model *model;
    enum advisor_unit unit;
    bool estimated;
    struct series series;

    struct service *service;
    struct user *user;
    struct job *prev, *next;
    char *profile_name;
    char *label;
    uint32_t ranks;
    double started;
};

struct job_options {
    enum advisor_unit unit;
    double remap_cost;
    const char *label;
    uint32_t ranks;
};

/* Adds a job to a connection's list. NULL when out of memory. */
struct job *job_open(struct profile *profile, const struct job_options *options, struct job **list);

/* Frees the job and returns its summary, without the series. */
struct store_job job_close(struct job *job, bool vanished);

struct job *job_find(const struct service *service, int64_t id);
struct job *job_newest(const struct service *service); /* hh.prev leads to the older ones */

struct advisor_advice job_step(struct job *job, const struct advisor_report *report);
void job_remapped(struct job *job, double cost);

/* Without the series, and with `ended` 0. */
struct store_job job_summary(const struct job *job);

#endif
