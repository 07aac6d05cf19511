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
    struct live_table *live;
    uint64_t steps;
    double imbalance_in_series;
    struct series series;
    size_t loads_given;                 /* in the latest array */
    struct forecast_history *histories; /* one for each; NULL past the user's limit */

    struct service *service;
    struct user *user;
    struct job *prev, *next;
    char *profile_name;
    char *label;
    uint32_t ranks;
    struct remap_rule rule;
    double started;
};

/* A load for each rank, or a count of 0. */
struct rank_loads {
    const double *values;
    size_t count;
};

struct job_options {
    struct advisor_options advice; /* but for the seed */
    const char *label;
    uint32_t ranks;
};

/* Adds a job to a connection's list. NULL when out of memory. */
struct job *job_open(struct profile *profile, const struct job_options *options, struct job **list);

/* Frees the job and returns its summary, without the series. */
struct store_job job_close(struct job *job, bool vanished);

struct job *job_find(const struct service *service, int64_t id);
struct job *job_newest(const struct service *service); /* hh.prev leads to the older ones */

struct advisor_advice job_step(struct job *job, const struct advisor_report *report,
                               struct rank_loads loads);
struct advisor_advice job_ask(struct job *job, const struct advisor_chance *chance,
                              struct rank_loads loads);
void job_remapped(struct job *job, double cost);

/* Both say that the next remap is weighted. The first needs histories, and fills a factor for each.
 */
void job_weights(struct job *job, double *factors);
void job_gains(struct job *job, const double evidence[FORECAST_EVIDENCE],
               double gains[FORECAST_GAINS]);

/* Without the series, and with `ended` 0. */
struct store_job job_summary(const struct job *job);

#endif
