/* One job's way from reports to advice: optimal stopping against the going rate. */
#include "advisor/advisor.h"

#include <stdlib.h>

#include "advisor/explore.h"
#include "advisor/lesson.h"
#include "advisor/memory.h"
#include "advisor/price.h"

struct advisor_job {
    struct advisor_profile *profile;
    bool frozen;
    bool weighted;
    struct remap_rule rule;
    struct rule_progress progress;
    bool remapped; /* a remap began the present cycle */
    struct meter meter;
    struct price price;
    struct history history;
    struct rate rate;
    struct watch watch;
    struct lesson lesson;
    struct explorer explorer;
    struct advisor_advice advice;
    struct advisor_summary summary;
};

struct advisor_job *advisor_job_create(struct advisor_profile *profile,
                                       const struct advisor_options *options)
{
    struct advisor_job *job = malloc(sizeof *job);
    if (job)
        *job = (struct advisor_job){
            .profile = profile,
            .frozen = options->frozen,
            .rule = options->rule,
            .meter.unit = options->unit,
            .price.guess = fmin(options->remap_cost, LONGEST_DURATION),
            .explorer = explorer_start(options->seed, profile->memory[MEMORY_CYCLES] >= 1),
            .advice.reason = "no step has been reported",
        };
    return job;
}

/* The memory is in balanced steps, whose length the first few reports establish. */
static void recall_profile(struct advisor_job *job)
{
    job->history = history_recall(job->profile->memory, job->meter.balanced_step);
    if (!job->remapped)
        price_expect(&job->price, job->profile->memory, job->meter.balanced_step);
}

static double observe(struct advisor_job *job, const struct advisor_report *report)
{
    uint64_t step = ++job->summary.steps;
    double loss = meter_loss(&job->meter, report, step);
    if (step <= METER_SETTLING_STEPS)
        recall_profile(job);
    if (step == 2)
        watch_forgive_start(&job->watch, loss);
    watch_step(&job->watch, loss, step > 1 ? &job->rate : NULL);
    if (job->history.cycles == 0 && !job->remapped)
        job->history.average.fresh = job->watch.cycle.fresh;
    job->summary.step_time += fmin(report->time, LONGEST_DURATION);
    job->summary.imbalance_time += report->has_loads ? loss : loss - job->watch.least;
    return loss;
}

/* Only where the profile's last two runs were equally long, and this one has not outlasted them. */
static bool run_ends_too_soon(const struct advisor_job *job)
{
    const double *memory = job->profile->memory;
    double steps_left = memory[MEMORY_RUN_STEPS] - (double)job->summary.steps;
    return memory[MEMORY_RUN_STEPS] == memory[MEMORY_RUN_STEPS_BEFORE] && steps_left >= 0 &&
           steps_left * (job->watch.latest - job->rate.floor) < job->price.usual;
}

static bool probe_is_due(const struct advisor_job *job)
{
    return explorer_probes(&job->explorer, &job->watch, &job->meter, job->price.usual);
}

static void advise(struct advisor_job *job, bool remap, const char *reason)
{
    job->advice.remap = remap;
    job->advice.reason = reason;
}

static void decide(struct advisor_job *job, double price)
{
    const double *q = job->advice.q;
    bool remap = job->advice.remap = q[ADVISOR_REMAP] < q[ADVISOR_STAY];
    bool waits = !job->frozen &&
                 explorer_waits(&job->explorer, job->profile->table, &job->advice,
                                rate_excess(&job->rate, job->watch.latest), job->rate.scale, price);
    /* Only a remap can correct a table that has learned that remaps do not help. */
    bool doubts = !remap && q[ADVISOR_STAY] > 0 && job->watch.streak > WATCH_LASTING_STREAK;
    bool probes = doubts || probe_is_due(job);
    if (!remap && !probes)
        advise(job, false, "staying is cheaper");
    else if (!job->meter.sees_loads && job->summary.steps < METER_SETTLING_STEPS)
        advise(job, false, "too few steps have been timed");
    else if (run_ends_too_soon(job))
        advise(job, false, "the run is expected to end before a remap pays");
    else if (remap && !waits)
        advise(job, true, "a remap is cheaper");
    else if (probes)
        advise(job, true, "to see what a remap achieves");
    else
        advise(job, false, "to see whether waiting pays");
}

struct advisor_advice advisor_step(struct advisor_job *job, const struct advisor_report *report)
{
    struct qlearn *table = job->profile->table;
    double loss = observe(job, report);
    double price = price_fixed(&job->price, job->profile->memory);
    struct rate before = job->rate;
    job->rate =
        rate_estimate(&job->history, job->profile->memory, &job->watch.cycle, job->remapped, price);
    uint64_t state = watch_classify(&job->watch, &job->rate);

    if (job->watch.cycle.steps == 1)
        lesson_result(&job->lesson, table, loss - job->history.average.fresh);
    else if (!job->frozen)
        lesson_stayed(&job->lesson, table, job->advice.state, rate_excess(&before, loss), state);

    job->advice.state = state;
    for (uint32_t action = 0; action < ADVISOR_ACTIONS; action++)
        job->advice.q[action] = qlearn_value(table, state, action);
    decide(job, price);
    uint64_t steps = report->steps ? report->steps : 1;
    job->summary.steps += steps - 1;
    job->summary.estimated |= !report->has_loads || job->meter.unit != ADVISOR_SECONDS;
    rule_observe(&job->progress, steps, loss);
    if (job->rule.kind != RULE_NONE)
        advise(job,
               rule_due(&job->rule, &job->progress, loss / (double)steps,
                        report->time / (report->time - loss), price),
               "the chosen rule");
    if (report->cannot_remap)
        return (struct advisor_advice){.reason = "no remap is possible now"};
    return job->advice;
}

struct advisor_advice advisor_ask(struct advisor_job *job, const struct advisor_chance *chance)
{
    job->summary.remap_time += chance->planning_time;
    return job->advice;
}

void advisor_expect_weights(struct advisor_job *job)
{
    job->weighted = true;
}

static void review_cycle(struct advisor_job *job)
{
    double *memory = job->profile->memory;
    if (!job->remapped)
        return;
    /* Step times alone also change with the work, which no forecast is to blame for. */
    if (job->meter.sees_loads)
        history_judge_forecast(&job->history, memory, &job->watch.cycle,
                               price_fixed(&job->price, memory));
    history_forecast(&job->history, memory, &job->rate);
}

static void end_cycle(struct advisor_job *job)
{
    struct cycle cycle = job->watch.cycle;
    lesson_finish(&job->lesson, job->profile->table);
    if (!job->remapped || cycle.steps == 0)
        return;
    double work = meter_follow_work(&job->meter, cycle.fresh);
    cycle.fresh -= work;
    cycle.loss -= work * cycle.steps;
    job->rate.floor -= work;
    history_add(&job->history, job->profile->memory, job->meter.balanced_step, &cycle);
}

static void begin_cycle(struct advisor_job *job, double cost)
{
    double extra_cost = job->remapped ? (cost - job->price.usual) / job->watch.cycle.steps : 0;
    if (!job->frozen)
        lesson_remapped(&job->lesson, job->advice.state, extra_cost, job->rate.scale);
    explorer_remapped(&job->explorer, probe_is_due(job));
    price_measure(&job->price, job->profile->memory, job->meter.balanced_step, cost,
                  job->meter.sees_loads ? job->watch.latest : 0);
    job->watch = (struct watch){0};
    job->remapped = true;
}

void advisor_remapped(struct advisor_job *job, double cost)
{
    cost = fmin(cost, LONGEST_DURATION);
    if (job->watch.cycle.steps > 0) { /* with no step since the last one, it teaches nothing */
        review_cycle(job);
        end_cycle(job);
        begin_cycle(job, cost);
    }
    advise(job, false, "just remapped");
    job->summary.remaps++;
    job->summary.weighted_remaps += job->weighted;
    job->weighted = false;
    rule_restart_cycle(&job->progress);
    job->summary.remap_time += cost;
}

void advisor_job_destroy(struct advisor_job *job)
{
    if (job && job->summary.steps > 0) {
        double *memory = job->profile->memory;
        end_cycle(job);
        memory[MEMORY_RUN_STEPS_BEFORE] = memory[MEMORY_RUN_STEPS];
        memory[MEMORY_RUN_STEPS] = (double)job->summary.steps;
    }
    free(job);
}

struct advisor_advice advisor_query(const struct advisor_job *job)
{
    return job->advice;
}

struct advisor_summary advisor_summary(const struct advisor_job *job)
{
    return job->summary;
}
