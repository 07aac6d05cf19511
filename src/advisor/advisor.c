/* Optimal stopping against the going rate of lost time. */
#include "advisor/advisor.h"

#include <math.h>
#include <stdlib.h>

#include "advisor/state.h"

const struct qlearn_params advisor_params = {
    .actions = ADVISOR_ACTIONS,
    .discount = 0.95,
    .step_size = {1, 2, 0.8},
    .bound = {.initial = 64, .growth = 2},
    .reset_function = advisor_reset_value,
};

const char *const advisor_memory_names[ADVISOR_MEMORY] = {"cycle_loss", "cycle_steps"};

struct advisor_job {
    struct advisor_profile *profile;
    struct advisor_options options;
    struct advisor_advice advice;
    struct advisor_summary summary;
    double cost, steps, lost, previous, smooth, rate, fastest, past_lost, past_steps;
    unsigned streak;
};

struct advisor_job *advisor_job_create(struct advisor_profile *profile,
                                       const struct advisor_options *options)
{
    struct advisor_job *job = calloc(1, sizeof *job);
    if (!job)
        return NULL;
    job->profile = profile;
    job->options = *options;
    job->cost = options->remap_cost;
    job->fastest = INFINITY;
    job->advice.reason = "no step yet";
    return job;
}

void advisor_job_destroy(struct advisor_job *job)
{
    free(job);
}

static unsigned level(double excess)
{
    static const double cuts[] = {-1, -0.3, -0.1, 0, 0.1, 0.3, 1, 3};
    unsigned found = 0;
    while (found < 8 && excess > cuts[found])
        found++;
    return found;
}

static void learn(struct advisor_job *job, uint32_t action, double cost, uint64_t next)
{
    struct qlearn_transition step = {job->advice.state, action, fmax(fmin(cost, 6), -1), next,
                                     QLEARN_ALL_ACTIONS};
    if (job->steps > 0 && !job->options.frozen)
        qlearn_update(job->profile->table, &step);
}

static double lost_seconds(struct advisor_job *job, const struct advisor_report *report)
{
    job->fastest = fmin(job->fastest, report->time);
    if (!report->has_loads)
        return report->time - job->fastest;
    double idle = fmax(report->max - report->mean, 0);
    return job->options.unit == ADVISOR_WORK && idle > 0 ? idle / report->max * report->time : idle;
}

struct advisor_advice advisor_step(struct advisor_job *job, const struct advisor_report *report)
{
    double lost = lost_seconds(job, report);
    double steps = job->steps + 1;
    double cost = fmax(job->cost > 0 ? job->cost : 2 * job->fastest, 1e-12);
    double rate = cost / steps;
    job->lost += lost;
    if (job->past_steps > 0)
        rate = pow((job->lost + cost) / steps, 0.6) * pow(job->past_lost / job->past_steps, 0.4);
    job->smooth += (lost - job->smooth) / (1 + job->steps / 4);
    job->streak = lost > rate ? job->streak + 1 : 0;
    unsigned levels[] = {level(lost / rate - 1), level(fmin(job->smooth, job->previous) / rate - 1),
                         (job->streak >= 2) + (job->streak >= 4) + (job->streak >= 8)};
    uint64_t state = advisor_state(levels);
    learn(job, ADVISOR_STAY, lost / job->rate - 1, state);
    job->steps = steps;
    job->rate = rate;
    job->previous = lost;
    job->advice.state = state;
    for (uint32_t action = 0; action < ADVISOR_ACTIONS; action++)
        job->advice.q[action] = qlearn_value(job->profile->table, state, action);
    job->advice.remap = job->advice.q[ADVISOR_REMAP] < job->advice.q[ADVISOR_STAY];
    job->advice.reason = job->advice.remap ? "a remap pays" : "staying is cheaper";
    job->summary.steps++;
    job->summary.step_time += report->time;
    job->summary.imbalance_time += lost;
    return job->advice;
}

void advisor_remapped(struct advisor_job *job, double cost)
{
    if (job->cost > 0)
        learn(job, ADVISOR_REMAP, (cost - job->cost) / job->rate / job->steps, QLEARN_ABSORBING);
    job->cost = cost;
    job->past_lost = 0.8 * job->past_lost + job->lost + cost;
    job->past_steps = 0.8 * job->past_steps + job->steps;
    job->steps = job->lost = job->previous = job->streak = 0;
    job->advice.remap = false;
    job->advice.reason = "just remapped";
    job->summary.remaps++;
    job->summary.remap_time += cost;
}

struct advisor_advice advisor_query(const struct advisor_job *job)
{
    return job->advice;
}

struct advisor_summary advisor_summary(const struct advisor_job *job)
{
    return job->summary;
}
