/* Makes the calls that an application would make. */
#include "sim/score/advised.h"

#include <string.h>

#include "sim/memory.h"

struct advisor_profile advised_new_profile(void)
{
    return (struct advisor_profile){.table = memory_check(qlearn_create(&advisor_params))};
}

static bool asks_at_chances(const struct advised *advised, const struct run *run)
{
    return run->remap_period > 1 && !advised->options.basic_calls;
}

struct advisor_report advised_report(const struct advised *advised, const struct played_step *step)
{
    const struct run *run = step->run;
    enum reporting reporting = advised->options.reporting;
    struct advisor_report report = {.time = step_time(step),
                                    .cannot_remap = asks_at_chances(advised, run)};
    if (reporting != REPORT_TIME) {
        struct load load =
            reporting == REPORT_WORK ? run->work(run, step->mapping, step->index) : step->busy;
        report.has_loads = true;
        report.max = load.max;
        report.mean = load.mean;
    }
    return report;
}

static void observe_ranks(struct advised *advised, const struct played_step *step)
{
    step->run->rank_loads(step->run, step->mapping, step->index,
                          advised->options.reporting == REPORT_WORK, advised->per_rank);
    forecast_job_step(advised->forecast, advised->per_rank, NULL, 1);
}

static const double *ask_weights(struct remap_policy *policy)
{
    struct advised *advised = (struct advised *)policy;
    double news[FORECAST_NEWS];
    forecast_job_weights(advised->forecast, true, advised->per_rank);
    forecast_job_news(advised->forecast, news);
    memcpy(advised->profile->memory, news, FORECAST_MEMORY * sizeof *news);
    advisor_expect_weights(advised->job->advisor);
    return advised->per_rank;
}

bool advised_send(struct advised *advised, const struct played_step *step,
                  const struct advisor_report *report)
{
    if (advised->forecast)
        observe_ranks(advised, step);
    bool remap = scored_step(advised->job, report);
    if (!asks_at_chances(advised, step->run))
        return remap;
    struct advisor_chance chance = {.steps_to_next = step->run->remap_period};
    return run_can_remap_after(step->run, step->index) && scored_ask(advised->job, &chance);
}

void advised_remapped(struct advised *advised, double cost)
{
    if (advised->forecast)
        forecast_job_remapped(advised->forecast);
    scored_remapped(advised->job, cost);
}

static bool ask_advisor(struct remap_policy *policy, const struct played_step *step)
{
    struct advised *advised = (struct advised *)policy;
    struct advisor_report report = advised_report(advised, step);
    return advised_send(advised, step, &report);
}

static void tell_advisor(struct remap_policy *policy, double cost)
{
    advised_remapped((struct advised *)policy, cost);
}

struct advised advised_open(struct advisor_profile *profile, struct advised_options options,
                            const struct run *run)
{
    struct advisor_options job = {
        .unit = options.reporting == REPORT_WORK ? ADVISOR_WORK : ADVISOR_SECONDS,
        .remap_cost = options.remap_cost,
        .steps = options.basic_calls ? 0 : run->steps,
        .seed = options.seed,
        .frozen = options.frozen,
    };
    struct advised advised = {.policy = {.wants_remap = ask_advisor, .remapped = tell_advisor},
                              .options = options,
                              .job = memory_array(1, sizeof *advised.job)};
    scored_start(advised.job, memory_check(advisor_job_create(profile, &job)), options.coupling);
    if (options.weights && options.reporting != REPORT_TIME && run->remap_weighted) {
        advised.policy.weights = ask_weights;
        advised.profile = profile;
        advised.forecast = memory_check(forecast_job_create(
            &(struct forecast_group){0}, &(struct forecast_kinds){0}, profile->memory));
        memory_check(forecast_job_resize(advised.forecast, run->ranks) ? advised.forecast : NULL);
        advised.per_rank = memory_array(run->ranks, sizeof *advised.per_rank);
    }
    return advised;
}

void advised_close(struct advised *advised)
{
    scored_close(advised->job);
    free(advised->job);
    forecast_job_destroy(advised->forecast);
    free(advised->per_rank);
}
