/* A job's record as numbers, and the means over jobs that are alike. */
#ifndef QREMAP_CTL_JOB_H
#define QREMAP_CTL_JOB_H

#include <jansson.h>
#include <stdbool.h>

#include "ctl/analysis/statistics.h"

enum job_state { JOB_LIVE, JOB_CLOSED, JOB_VANISHED, JOB_STATES };
extern const char *const job_state_names[JOB_STATES];

/* Times are seconds. NaN stands for what is not recorded, and for what cannot be true. */
struct job_figures {
    double steps, remaps, weighted_remaps;
    double step_time, imbalance_time, residual_time, remap_time, unexplained_time;
    double run_time;                          /* steps and remaps */
    double wall_time;                         /* from open to close */
    double lost_share;                        /* of the run time */
    double residual_part;                     /* of the imbalance, in a job with remaps */
    double imbalance_before, imbalance_after; /* max / mean - 1 around a remap */

    /* Root mean squares over the ranks, as shares of their mean busy seconds. */
    double noise;  /* from step to step */
    double spread; /* that a remap leaves */
    double missed; /* by the counts, at the learned costs */
    double uncut;  /* that a remap leaves under the weights which make its counts most even */
};

enum { JOB_KINDS = 8, JOB_SLOW_RANKS = 4 };

/* The texts belong to the record. */
struct job {
    json_t *record;
    json_int_t number, ranks; /* no ranks: unknown */
    enum job_state state;
    const char *rule, *setting;
    const char *method; /* rule, weights and setting in one name */
    bool legacy;        /* recorded by version 0.1 */
    bool advised;       /* by today's advisor */
    bool own_rule;      /* the program decided when to remap */
    bool weights;
    bool few_ranks;      /* for its kinds, so that some costs would fit any times */
    bool estimated;      /* the loads were not seconds */
    bool loads_in_doubt; /* estimated, or much time is unexplained: they may have missed a loss */
    struct job_figures figures;

    size_t kind_count, slow_count;
    double slow_total; /* of which the slowest are named */
    struct kind_cost {
        const char *name;
        double seconds; /* an item; NaN if the counts do not tell */
        double count;   /* on the mean rank */
    } kinds[JOB_KINDS];
    struct slow_rank {
        json_int_t rank;
        double slowness; /* its seconds over those that its counts explain */
    } slow[JOB_SLOW_RANKS];
};

/* The live jobs, then the newest. */
struct job_list {
    struct job *jobs;
    size_t count;
    json_t *records;
};

/* Takes over an array of the daemon's records, and completes each: `method`, `run_time`,
 * `wall_time` and `lost_share` are added, and impossible figures become null. */
struct job_list job_list_read(json_t *records);
void job_list_free(struct job_list *list);

/* Whether waiting for the busiest rank can take that long, in steps of that time. */
bool job_can_lose(const struct job *job, double imbalance_time, double step_time);

/* The same state and ranks, and nearly the same steps: round-off changes adaptive steps. */
bool job_is_like(const struct job *job, const struct job *model);
bool job_same_method(const struct job *job, const struct job *model);

/* The newest like the model that the advisor advised, or NULL. */
const struct job *job_find_advised(const struct job_list *list, const struct job *model);

/* Jobs that are alike and have one method. */
struct job_group {
    const struct job *newest;
    size_t count;
    bool estimated; /* any of them */
    bool loads_in_doubt;
    struct job_figures mean;
    struct sample_moments run_time, wall_time, unreported_time, work_time;
};

/* Of the newest `most` jobs that are like the model, and have the method of the other job. */
struct job_group job_group_of(const struct job_list *list, const struct job *model,
                              const struct job *method, size_t most);

/* Whether so much of the run time lies outside the ranks' timers that it may hide imbalance. */
bool job_time_is_unexplained(const struct job_figures *figures);

#endif
