/* One job of an application, whose loads are known under every schedule of remaps. */
#ifndef QREMAP_SIM_JOB_H
#define QREMAP_SIM_JOB_H

#include <stdbool.h>
#include <stddef.h>

/* Over the ranks, in one step. */
struct load {
    double max;
    double mean;
};

/*
 * A mapping depends only on when it was made, so it is named by the first step that uses it.
 * Mapping 0 is the one that the job starts with. Times are seconds.
 */
struct job {
    size_t steps;
    size_t ranks;
    double *balanced;     /* [steps] the ranks' busy time under a perfect mapping */
    double step_overhead; /* communication and output, which no mapping changes */
    size_t remap_period;  /* the application can remap only after every so many steps */
    double migration;     /* a remap's cost is multiplied by 1 + migration * (max / mean - 1) */
    size_t terms;         /* the cost of one pass of `busy` over all steps, in additions */

    struct load (*busy)(const struct job *job, size_t mapping, size_t step);

    /* What the application can count, such as particles: free of timing noise, in any unit. */
    struct load (*work)(const struct job *job, size_t mapping, size_t step);

    /* The rest serves remaps with weights, and is NULL in a job that cannot use them. */

    /* Sets loads[ranks] to what `work`, or else `busy`, sums up. */
    void (*rank_loads)(const struct job *job, size_t mapping, size_t step, bool work,
                       double *loads);

    /*
     * Remaps after `step`, with the work that rank r holds under `mapping` weighted by factors[r].
     * Such a mapping depends on the whole past, so it is named `steps` and lasts until the next.
     */
    void (*remap_weighted)(const struct job *job, size_t mapping, size_t step,
                           const double *factors);
};

static inline double load_imbalance(struct load load)
{
    return load.mean > 0 && load.max > load.mean ? load.max / load.mean : 1;
}

static inline double job_waiting(const struct job *job, size_t step, struct load busy)
{
    return busy.max > job->balanced[step] ? busy.max - job->balanced[step] : 0;
}

static inline bool job_can_remap_after(const struct job *job, size_t step)
{
    return step + 1 < job->steps && (step + 1) % job->remap_period == 0;
}

/* Of a remap that follows a step with these loads. */
static inline double job_remap_cost(const struct job *job, double base_cost, struct load busy)
{
    return base_cost * (1 + job->migration * (load_imbalance(busy) - 1));
}

static inline double job_balanced_time(const struct job *job)
{
    double total = 0;
    for (size_t step = 0; step < job->steps; step++)
        total += job->balanced[step];
    return total;
}

#endif
