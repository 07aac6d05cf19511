/* The live jobs: each feeds its reports to an advisor, and its profile's history when it ends. */
#ifndef QREMAP_DAEMON_JOBS_H
#define QREMAP_DAEMON_JOBS_H

#include "daemon/state/profiles.h"
#include "daemon/state/series.h"
#include "forecast/job.h"

/* What every step touches comes first. */
struct job {
    UT_hash_handle hh;
    int64_t id;
    struct job **list; /* of its connection */
    struct advisor_job *advisor;
    struct live_table *live;
    uint64_t steps;
    double imbalance_in_series;
    struct series series;
    size_t loads_given;            /* in the latest array */
    struct forecast_job *forecast; /* NULL until then. Past the user's limit it has no ranks */
    uint64_t asked_at;             /* the latest step that a remap could follow */
    uint64_t steps_between_asks;

    struct user *user;
    struct job *prev, *next;
    char *profile_name;
    char *label;
    char *setting;
    uint32_t ranks;
    struct remap_rule rule;
    double started;
    struct forecast_kinds kinds;
    struct forecast_news known; /* from `forecast`, or from a library that has its own */
};

/* A load for each rank, or a count of 0. */
struct rank_loads {
    const double *values;
    size_t count;
    const double *counts; /* of each kind on each rank, or NULL */
};

struct job_options {
    struct advisor_options advice; /* but for the seed */
    const char *label;
    const char *setting;
    struct forecast_kinds kinds;
    uint32_t ranks;
};

/* Adds a job to a connection's list. NULL when out of memory. */
struct job *job_open(struct profile *profile, const struct job_options *options, struct job **list);

/* Frees the job and returns its summary, without the series. */
struct store_job job_close(struct job *job, bool vanished);

struct job *job_find(int64_t id);
struct job *job_newest(void); /* hh.prev leads to the older ones */

struct advisor_advice job_step(struct job *job, struct advisor_report *report,
                               struct rank_loads loads);
struct advisor_advice job_ask(struct job *job, const struct advisor_ask *ask,
                              struct rank_loads loads);
void job_remapped(struct job *job, double cost);

/* What so many ranks count for against MAX_USER_RANKS. */
size_t job_rank_quota(const struct job *job, size_t ranks);

/* Whether the job follows so many ranks, as it aims to from now on. */
bool job_follow_ranks(struct job *job, size_t ranks);

/* Fills a factor for each rank that is followed, and says that the next remap is weighted. */
struct forecast_weights job_weights(struct job *job, double *factors);

/* Takes what a forecast has learned about the job. */
void job_learn(struct job *job, const double news[FORECAST_NEWS]);

/* Without the series, and with `ended` 0. */
struct store_job job_summary(const struct job *job);

#endif
