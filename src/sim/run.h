/* One run of an application, whose loads are known under every schedule of remaps. */
#ifndef QREMAP_SIM_RUN_H
#define QREMAP_SIM_RUN_H

#include <stdbool.h>
#include <stddef.h>

/* Over the ranks, in one step. */
struct load {
    double max;
    double mean;
};

/*
 * A mapping depends only on when it was made, so it is named by the first step that uses it.
 * Mapping 0 is the one that the run starts with. Times are seconds.
 */
struct run {
    size_t steps;
    size_t ranks;
    const double *balanced; /* [steps] the ranks' busy time under a perfect mapping */
    const double *overhead; /* [steps] communication and output, which no mapping changes */
    size_t remap_period;    /* the application can remap only after every so many steps */
    double migration;       /* a remap's cost is multiplied by 1 + migration * (max / mean - 1) */
    size_t terms;           /* the cost of one pass of `busy` over all steps, in additions */

    struct load (*busy)(const struct run *run, size_t mapping, size_t step);

    /* What the application can count, such as particles: free of timing noise, in any unit. */
    struct load (*work)(const struct run *run, size_t mapping, size_t step);

    /* The rest serves remaps with weights, and is NULL in a run that cannot use them. */

    /* Sets loads[ranks] to what `work`, or else `busy`, sums up. */
    void (*rank_loads)(const struct run *run, size_t mapping, size_t step, bool work,
                       double *loads);

    /*
     * Remaps after `step`, with the work that rank r holds under `mapping` weighted by factors[r].
     * Such a mapping depends on the whole past, so it is named `steps` and lasts until the next.
     */
    void (*remap_weighted)(const struct run *run, size_t mapping, size_t step,
                           const double *factors);
};

/* What a policy paid. */
struct outcome {
    double lost; /* waiting for the slowest rank, plus remapping */
    size_t remaps;
};

static inline void outcome_add(struct outcome *total, struct outcome outcome)
{
    total->lost += outcome.lost;
    total->remaps += outcome.remaps;
}

static inline double load_imbalance(struct load load)
{
    return load.mean > 0 && load.max > load.mean ? load.max / load.mean : 1;
}

static inline double run_waiting(const struct run *run, size_t step, struct load busy)
{
    return busy.max > run->balanced[step] ? busy.max - run->balanced[step] : 0;
}

static inline bool run_can_remap_after(const struct run *run, size_t step)
{
    return step + 1 < run->steps && (step + 1) % run->remap_period == 0;
}

/* Of a remap that follows a step with these loads. */
static inline double run_remap_cost(const struct run *run, double base_cost, struct load busy)
{
    return base_cost * (1 + run->migration * (load_imbalance(busy) - 1));
}

static inline double run_total(const struct run *run, const double *per_step)
{
    double total = 0;
    for (size_t step = 0; step < run->steps; step++)
        total += per_step[step];
    return total;
}

#endif
