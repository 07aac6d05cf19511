/*
 * Turns a job's loads and counts into weights. No I/O, no clock, no globals: see docs/weights.md.
 *
 * A process holds all of the job's ranks, or its own part of a group's. Calls marked "collective"
 * are made by all processes of the group, and exchange a few sums however many ranks there are.
 * Any numbers are safe. A load or count that is no amount is left out.
 */
#ifndef QREMAP_FORECAST_JOB_H
#define QREMAP_FORECAST_JOB_H

#include <stdint.h>

#include "forecast/group.h"
#include "forecast/memory.h"
#include "forecast/summary.h"

struct forecast_job;

/* Copies its arguments. `memory` is the profile's, alike on all processes. NULL without memory. */
struct forecast_job *forecast_job_create(const struct forecast_group *group,
                                         const struct forecast_kinds *kinds,
                                         const double memory[FORECAST_MEMORY]);
void forecast_job_destroy(struct forecast_job *job); /* accepts NULL */

/* How many ranks this process holds. Another number forgets their past. Without memory it is 0. */
bool forecast_job_resize(struct forecast_job *job, size_t ranks);
size_t forecast_job_ranks(const struct forecast_job *job);
size_t forecast_job_rank_bytes(const struct forecast_kinds *kinds);

/* loads[rank] is the sum over `steps`, and counts[rank * kinds + kind], or NULL, is of one step. */
void forecast_job_step(struct forecast_job *job, const double *loads, const double *counts,
                       uint64_t steps);

/* The loads of one coming step if nothing is remapped, as after a regrid. They hold until a step.
 */
void forecast_job_expect(struct forecast_job *job, const double *loads);

/* What speaks for a remap besides the loads. Over a group, take the two maxima and the two sums. */
struct forecast_signs {
    double crowded; /* a maximum: 1 if a rank is about to exceed its room, else 0 */
    double max_surprise;
    double sum_of_surprises; /* of a rank's load over what its weights foretold */
    double ranks;            /* a sum */
};

/* `steps_ahead` may pass before a remap, unless this report brings one about. */
struct forecast_signs forecast_job_signs(const struct forecast_job *job, double steps_ahead);

/* The imbalance that new weights would remove and the old ones would not. */
double forecast_misweighted(const struct forecast_signs *signs);

struct forecast_weights {
    bool learned; /* else the costs are all 1 */
    double costs[FORECAST_KINDS];
    const char *warning; /* static, or NULL: told once in a job */
};

/*
 * Collective, and teaches nothing twice. Fills a factor for each rank of this process. Unless it
 * `aims`, the factors make no allowance for drift.
 */
struct forecast_weights forecast_job_weights(struct forecast_job *job, bool aims, double *factors);

/* Collective in a job with kinds. */
void forecast_job_remapped(struct forecast_job *job);

/* Collective. Learns from the job's last steps. */
void forecast_job_finish(struct forecast_job *job);

/* What the job knows as of its latest collective call. It travels as an array of finite numbers. */
struct forecast_news {
    double memory[FORECAST_MEMORY];
    struct forecast_summary summary;
    double weighted; /* 1 if the next remap uses weights, else 0 */
};

enum { FORECAST_NEWS = sizeof(struct forecast_news) / sizeof(double) };

void forecast_job_news(const struct forecast_job *job, double news[FORECAST_NEWS]);

#endif
