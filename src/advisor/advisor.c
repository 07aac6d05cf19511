/* Passes a job's steps and remaps on to the parts that follow them. */
#include "advisor/advisor.h"

#include <stdlib.h>
#include <string.h>

#include "advisor/decide.h"

struct advisor_job *advisor_job_create(struct advisor_profile *profile,
                                       const struct advisor_options *options)
{
    struct advisor_job *job = malloc(sizeof *job + (options->frozen ? sizeof profile->memory : 0));
    if (!job)
        return NULL;
    *job = (struct advisor_job){.profile = profile,
                                .options = *options,
                                .futility.tolerated = futility_tolerated(profile->memory),
                                .learning.random = {options->seed},
                                .advice.reason = "no step has been reported"};
    double *memory = options->frozen
                         ? memcpy(job->frozen_memory, profile->memory, sizeof profile->memory)
                         : profile->memory;
    job->estimates = estimates_start(memory, options->unit, options->remap_cost);
    return job;
}

static void begin_cycle(struct advisor_job *job, double cost)
{
    struct estimates *estimates = &job->estimates;
    if (!job->options.frozen)
        learning_end_cycle(&job->learning, job->profile->table);
    limits_remapped(&job->limits, estimates, job->forced_by, cost);
    estimates_remapped(estimates, cost, job->asks.attempts.seconds);
    futility_remapped(&job->futility, estimates);
    job->asks.attempts = (struct attempts){0};
    job->forced_by = WITHIN_LIMITS;
}

/* A balancer with a tolerance of its own returns at once, and then the cycle goes on. */
static void settle_doubtful_remap(struct advisor_job *job, const struct advisor_report *report)
{
    struct estimates copy = job->estimates;
    struct sample sample = estimates_read(&copy, report);
    double best = lesser(copy.cycle.fresh, copy.expected.residual);
    if (sample.imbalance + sample.hidden > (copy.cycle.latest + best) / 2)
        asks_add_attempt(&job->asks, job->doubtful_cost);
    else
        begin_cycle(job, job->doubtful_cost);
    job->remap_in_doubt = false;
}

static void observe(struct advisor_job *job, const struct advisor_report *report)
{
    struct estimates *estimates = &job->estimates;
    const struct cycle *cycle = &estimates->cycle;
    if (job->remap_in_doubt)
        settle_doubtful_remap(job, report);
    struct sample sample = estimates_read(estimates, report);
    accounts_add_steps(&job->accounts, &sample, cycle->trough);
    job->hidden = sample.hidden;
    job->delay = (double)report->delay;
    job->crowded = report->crowded;
    job->limits.cycle.misweighted = lesser(report->misweighted, sample.imbalance);

    sample.imbalance += sample.hidden;
    rule_observe(&job->progress, (uint64_t)sample.steps,
                 sample.imbalance * sample.length * estimates->sampler.typical_step);
    estimates_observe(estimates, &sample);
    learning_observe(&job->learning, &sample, cycle->lasting);
    limits_observe(&job->limits, estimates, sample.length);
    futility_observe(&job->futility, estimates, sample.length);
    asks_observe(&job->asks, estimates, &sample);
    if (cycle->reports == 2 && estimates->has_loads && usual_is_known(&estimates->usual) &&
        !usual_remaps_are_partial(&estimates->usual))
        learning_judge_remap(&job->learning, job->profile->table,
                             cycle->fresh - estimates->usual.residual);
}

struct advisor_advice advisor_step(struct advisor_job *job, const struct advisor_report *report)
{
    observe(job, report);
    if (report->cannot_remap)
        advise(job, false, "no remap can follow this step");
    else
        decide(job, &(struct advisor_ask){0});

    struct advisor_advice advice = job->advice;
    if (!job->warned && sampler_unit_is_wrong(&job->estimates.sampler)) {
        advice.warning = "the loads far exceed the step's time, so they cannot be seconds; they "
                         "are read as units of work";
        job->warned = true;
    }
    return advice;
}

struct advisor_advice advisor_ask(struct advisor_job *job, const struct advisor_ask *ask)
{
    job->accounts.totals.remap_time += lesser(ask->planning_time, HUGE_AMOUNT);
    decide(job, ask);
    return job->advice;
}

void advisor_expect_weights(struct advisor_job *job)
{
    job->weighted = true;
}

void advisor_remapped(struct advisor_job *job, double cost)
{
    cost = lesser(cost, HUGE_AMOUNT);
    if (job->estimates.cycle.reports > 0) { /* with no step since the last, it teaches nothing */
        job->remap_in_doubt = cost < SLIGHT * job->estimates.sampler.typical_step;
        job->doubtful_cost = cost;
        if (!job->remap_in_doubt)
            begin_cycle(job, cost);
    }
    accounts_add_remap(&job->accounts, cost, job->weighted);
    rule_restart_cycle(&job->progress);
    job->weighted = job->crowded = false;
    advise(job, false, "just remapped");
}

void advisor_job_destroy(struct advisor_job *job)
{
    if (job && job->accounts.totals.steps > 0) {
        double *memory = job->estimates.memory;
        if (!job->options.frozen)
            learning_end_cycle(&job->learning, job->profile->table);
        estimates_end_cycle(&job->estimates);
        futility_finish(&job->futility, &job->estimates, job->options.rule.kind == RULE_NONE);
        memory[MEMORY_JOB_STEPS_BEFORE] = memory[MEMORY_JOB_STEPS];
        memory[MEMORY_JOB_STEPS] = (double)job->accounts.totals.steps;
    }
    free(job);
}

struct advisor_advice advisor_query(const struct advisor_job *job)
{
    return job->advice;
}

struct advisor_summary advisor_summary(const struct advisor_job *job)
{
    return accounts_summary(&job->accounts);
}
