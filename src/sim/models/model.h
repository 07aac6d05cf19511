/*
 * Workload models. Each paints the work of every step onto a grid. A remap cuts a Hilbert curve
 * through the grid into pieces of equal work, going by the step just ended, as many real codes do.
 */
#ifndef QREMAP_SIM_MODEL_H
#define QREMAP_SIM_MODEL_H

#include <stdint.h>

#include "sim/job.h"
#include "sim/models/scene.h"

struct workload_model {
    const char *name;
    const char *description;
    void (*paint)(struct scene *scene);
    size_t steps;
    size_t ranks;
    size_t side;         /* of the grid: a power of two */
    double step_seconds; /* the average balanced step */
    double jitter;       /* relative noise in each rank's busy time */
    double overhead;     /* in average balanced steps */
    double remap_error;  /* typical relative error in the shares that a remap deals out */
    double blindness;    /* 1: the balancer deals out equal areas, whatever the work */
    double migration;    /* see struct job */
    size_t remap_period; /* 0 is as 1 */
    bool even_start;     /* the first mapping deals out equal areas */
};

/* Both lists end with {0}. The advisor is tuned without a look at the held-out models. */
extern const struct workload_model models_for_tuning[];
extern const struct workload_model models_held_out[];

struct job *model_job_create(const struct workload_model *model, uint64_t seed);
void model_job_destroy(struct job *job);

#endif
