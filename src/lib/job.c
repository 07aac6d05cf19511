/*
 * The calls of a job, as each process of its group makes them. Applications trap floating-point
 * exceptions to find their own bugs, so ours are held back wherever one could arise.
 */
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "gather/gathering.h"
#include "lib/advice.h"
#include "lib/group.h"
#include "lib/warning.h"

struct stopwatch {
    double started;
    double counted; /* before `started` */
    bool stopped;
    bool adjusted; /* it shows other than the time since it was reset */
};

struct qremap_job {
    struct group *group;
    struct advice *advice; /* the root's; NULL on the other ranks */
    struct job_settings settings;
    struct gathering gathering;
    struct forecast_job *forecast; /* of this process's workers: in an MPI job, only itself */
    struct stopwatch stopwatch;
    bool has_weighed;       /* since the latest remap */
    unsigned steps_in_call; /* that the next one ends */
    struct step unfinished; /* until `every` steps make one */
    struct advisor_ask ask; /* the latest, until a step or remap */
};

static struct group alone = {.is_root = true, .now = clock_now};

enum qremap_source qremap_source(const qremap_job *job)
{
    return job ? job->gathering.verdict.answer.source : QREMAP_OFF;
}

static bool is_on(const qremap_job *job)
{
    return qremap_source(job) != QREMAP_OFF;
}

/* Timing */

static double read_stopwatch(const struct stopwatch *stopwatch, double now)
{
    return stopwatch->counted + (stopwatch->stopped ? 0 : fmax(now - stopwatch->started, 0));
}

double qremap_internal_elapsed(const qremap_job *job)
{
    return is_on(job) ? read_stopwatch(&job->stopwatch, job->group->now()) : 0;
}

void qremap_set_elapsed(qremap_job *job, double seconds)
{
    if (job && is_amount(seconds))
        job->stopwatch = (struct stopwatch){.counted = seconds, .stopped = true, .adjusted = true};
}

void qremap_pause(qremap_job *job)
{
    qremap_set_elapsed(job, qremap_internal_elapsed(job));
}

void qremap_resume(qremap_job *job)
{
    if (is_on(job))
        job->stopwatch =
            (struct stopwatch){job->group->now(), job->stopwatch.counted, .adjusted = true};
}

static void reset_stopwatch(qremap_job *job)
{
    job->stopwatch = (struct stopwatch){.started = job->group->now()};
}

/* Requests */

/* A rank that closes by itself has left its group, and cannot take part in the forecast's sums. */
static void finish_forecast(qremap_job *job)
{
    if (job->group == &alone || job->group->to_all.sum)
        forecast_job_finish(job->forecast);
    advice_learned(job->advice, job->forecast);
}

static struct advisor_ask ask_of(const qremap_job *job, const struct statistic *measured)
{
    const struct statistic *load = &measured[MEASURED_COMING_LOAD];
    double calls = job->settings.calls_per_step;
    return (struct advisor_ask){.has_loads = load->ranks > 0,
                                .max = load->max * calls,
                                .mean = statistic_mean(load) * calls,
                                .steps_to_next =
                                    (uint64_t)ceil(measured[MEASURED_STEPS_TO_NEXT].max / calls),
                                .has_cost = measured[MEASURED_COST].ranks > 0,
                                .remap_cost = measured[MEASURED_COST].max};
}

/* A plan is judged along with what the program has already said in this step's ask. */
static struct advisor_ask plan_of(const qremap_job *job, const struct statistic *measured)
{
    struct advisor_ask ask = job->ask;
    ask.has_plan = measured[MEASURED_COMING_LOAD].ranks > 0;
    ask.planned_max = measured[MEASURED_COMING_LOAD].max * job->settings.calls_per_step;
    ask.planning_time = measured[MEASURED_DURATION].max;
    return ask;
}

static bool request(qremap_job *job, enum request request, struct measurements *measured)
{
    fenv_t traps;
    feholdexcept(&traps);
    gathering_request(&job->gathering, request, measured);
    struct answer answer = {0};
    if (request == REQUEST_CLOSE) {
        finish_forecast(job);
        answer.yes = advice_close(job->advice);
    } else if (job->advice) {
        job->ask = (request == REQUEST_ASK ? ask_of : plan_of)(job, measured->of);
        answer = advice_ask(job->advice, &job->ask);
    }
    bool yes = gathering_answer(&job->gathering, answer);
    reset_stopwatch(job);
    fesetenv(&traps);
    return yes;
}

/* Opening and closing */

static struct advice *open_advice(const struct group *group, const char *profile,
                                  const struct qremap_options *options,
                                  struct job_settings *settings)
{
    char requested[PROFILE_NAME_SIZE] = "";
    if (group->is_root)
        snprintf(requested, sizeof requested, "%s",
                 profile ? profile : program_invocation_short_name);
    group_broadcast(group, requested, sizeof requested);
    char name[PROFILE_NAME_SIZE];
    environment_profile(requested, name);
    struct advice *advice = NULL;
    if (group->is_root) {
        *settings = settings_of(options);
        advice = environment_disables() ? NULL : advice_open(name, options, settings);
    }
    group_broadcast(group, settings, sizeof *settings);
    return advice;
}

/* Memory for every rank or for none. */
static qremap_job *create(struct group *group, struct advice *advice,
                          const struct job_settings *settings)
{
    qremap_job *job = malloc(sizeof *job);
    struct forecast_job *forecast =
        forecast_job_create(&group->to_all, &settings->kinds, settings->memory);
    double failures = !job || !forecast || !forecast_job_resize(forecast, 1);
    group_sum(&group->to_all, &failures, sizeof failures);
    if (!job || failures > 0) {
        advice_close(advice);
        forecast_job_destroy(forecast);
        free(job);
        return NULL;
    }
    struct reporter reporter = {.consult = advice_step,
                                .remapped = advice_remapped,
                                .advisor = advice,
                                .rule = settings->rule,
                                .answer.source = settings->source};
    *job = (qremap_job){.group = group,
                        .advice = advice,
                        .settings = *settings,
                        .gathering = gathering_start(group, group == &alone, reporter),
                        .forecast = forecast,
                        .steps_in_call = 1};
    job->gathering.forecast = settings->gives_weights ? forecast : NULL;
    job->gathering.loads_are_seconds = settings->in_seconds;
    job->gathering.every = settings->calls_per_step;
    reset_stopwatch(job);
    return job;
}

qremap_job *qremap_internal_open(struct group *group, const char *profile,
                                 const struct qremap_options *options)
{
    fenv_t traps;
    feholdexcept(&traps);
    struct job_settings settings = {0};
    struct advice *advice =
        open_advice(group, profile, options ? options : &(struct qremap_options){0}, &settings);
    qremap_job *job = create(group, advice, &settings);
    fesetenv(&traps);
    return job;
}

qremap_job *qremap_open(const char *profile, const struct qremap_options *options)
{
    return qremap_internal_open(&alone, profile, options);
}

int qremap_close(qremap_job *job)
{
    bool saved = is_on(job) && request(job, REQUEST_CLOSE, &(struct measurements){0});
    if (job)
        forecast_job_destroy(job->forecast);
    free(job);
    return saved ? 0 : -1;
}

/* Steps */

void qremap_set_steps(qremap_job *job, int count)
{
    if (job && count > 0)
        job->steps_in_call = (unsigned)count;
}

/* Only a process on its own can go by the length of a step: ranks would disagree. */
static bool end_step(qremap_job *job, struct statistic load, struct step_call call)
{
    if (!is_on(job))
        return false;
    double now = job->group->now();
    struct step *step = &job->unfinished;
    step_add(step, &(struct step){.count = job->steps_in_call,
                                  .time = read_stopwatch(&job->stopwatch, now),
                                  .max_load = load.ranks > 0 ? load.max : QREMAP_NO_LOAD,
                                  .mean_load = statistic_mean(&load),
                                  .ended_at = now,
                                  .has_own_time = job->stopwatch.adjusted});
    job->steps_in_call = 1;
    unsigned every = call.is_urgent ? 1 : job->settings.calls_per_step;
    bool remap = false;
    if (step->count >= every) {
        step->count /= every;
        call.is_urgent |=
            job->settings.has_every || (job->group == &alone && step->time >= LONG_STEP);
        remap = gathering_step(&job->gathering, step, call);
        *step = (struct step){0};
        job->ask = (struct advisor_ask){0};
    }
    job->stopwatch = (struct stopwatch){.started = greater(now, job->gathering.left_at)};
    return remap;
}

int qremap_end_step(qremap_job *job, const double *loads, const double *counts, int workers,
                    const struct qremap_step_options *options)
{
    if (!is_on(job))
        return 0;
    if (options)
        qremap_set_steps(job, options->steps);
    if (options && is_amount(options->seconds) && options->seconds > 0)
        qremap_set_elapsed(job, options->seconds);
    size_t count = workers > 0 ? (size_t)workers : 0;
    forecast_job_resize(job->forecast, count);
    forecast_job_step(job->forecast, loads, counts, job->steps_in_call);
    struct statistic all = {0};
    for (size_t worker = 0; loads && worker < count; worker++) {
        struct statistic load = statistic_of(loads[worker], loads[worker]);
        statistic_add(&all, &load);
    }
    return end_step(job, all, (struct step_call){.cannot_remap = options && options->cannot_remap});
}

int qremap_step_loads(qremap_job *job, const double *loads, int count, int can_remap)
{
    return qremap_end_step(job, loads, NULL, count,
                           &(struct qremap_step_options){.cannot_remap = !can_remap});
}

int qremap_step(qremap_job *job, double max_load, double mean_load)
{
    return end_step(job, statistic_of(max_load, mean_load), (struct step_call){0});
}

void qremap_step_only(qremap_job *job, double max_load, double mean_load)
{
    end_step(job, statistic_of(max_load, mean_load), (struct step_call){.cannot_remap = true});
}

int qremap_report_step(qremap_job *job, double time, double max_load, double mean_load)
{
    qremap_set_elapsed(job, time);
    return is_amount(time) &&
           end_step(job, statistic_of(max_load, mean_load), (struct step_call){.is_urgent = true});
}

/* Remaps */

int qremap_ask(qremap_job *job, double max_load, double mean_load, int steps_to_next,
               double remap_cost)
{
    if (!is_on(job))
        return 0;
    if (job->group != &alone && is_amount(max_load))
        forecast_job_expect(job->forecast, &max_load);
    return request(job, REQUEST_ASK,
                   &(struct measurements){{
                       [MEASURED_COMING_LOAD] = statistic_of(max_load, mean_load),
                       [MEASURED_COST] = statistic_of(remap_cost, 0),
                       [MEASURED_STEPS_TO_NEXT] = statistic_of(steps_to_next, 0),
                   }});
}

int qremap_ask_plan(qremap_job *job, double planned_max)
{
    return is_on(job) &&
           request(job, REQUEST_PLAN,
                   &(struct measurements){{
                       [MEASURED_DURATION] = statistic_of(qremap_internal_elapsed(job), 0),
                       [MEASURED_COMING_LOAD] = statistic_of(planned_max, 0),
                   }});
}

static bool gives_weights(const qremap_job *job)
{
    return is_on(job) && job->settings.gives_weights;
}

/* A rival rule gets the costs, but no aim at the coming steps. */
static struct forecast_weights weigh(qremap_job *job, double *factors)
{
    gathering_settle(&job->gathering); /* the advisor must hear of an earlier remap first */
    struct forecast_weights weights =
        forecast_job_weights(job->forecast, job->settings.rule.kind == RULE_NONE, factors);
    advice_learned(job->advice, job->forecast);
    job->has_weighed = true;
    if (job->advice && weights.warning)
        warning("%s", weights.warning);
    return weights;
}

void qremap_weights(qremap_job *job, double *weights, int count)
{
    for (int worker = 0; weights && worker < count; worker++)
        weights[worker] = 1;
    if (!gives_weights(job) || job->settings.rule.kind != RULE_NONE || !weights || count <= 0 ||
        (size_t)count != forecast_job_ranks(job->forecast))
        return;
    fenv_t traps;
    feholdexcept(&traps);
    weigh(job, weights);
    fesetenv(&traps);
}

int qremap_item_weights(qremap_job *job, double *weights, int workers)
{
    size_t kinds = job && weights && workers > 0 ? job->settings.given_kinds : 0;
    size_t items = kinds * (size_t)workers;
    for (size_t item = 0; item < items; item++)
        weights[item] = 1;
    if (kinds == 0 || !gives_weights(job) || kinds != job->settings.kinds.count ||
        !forecast_job_resize(job->forecast, (size_t)workers))
        return 0;
    fenv_t traps;
    feholdexcept(&traps);
    struct forecast_weights known = weigh(job, weights);
    while (items-- > 0) /* from the end, since the factors are at the start */
        weights[items] = known.costs[items % kinds] * weights[items / kinds];
    fesetenv(&traps);
    return known.learned;
}

void qremap_report_remap(qremap_job *job, double cost)
{
    if (!is_on(job))
        return;
    job->unfinished = (struct step){0};
    job->ask = (struct advisor_ask){0};
    fenv_t traps;
    feholdexcept(&traps);
    gathering_settle(&job->gathering);
    forecast_job_remapped(job->forecast);
    if (job->settings.kinds.count > 0 && !job->has_weighed)
        advice_learned(job->advice, job->forecast);
    job->has_weighed = false;
    gathering_remapped(&job->gathering, cost, job->group == &alone || job->settings.has_every);
    reset_stopwatch(job);
    fesetenv(&traps);
}

void qremap_remapped(qremap_job *job)
{
    qremap_report_remap(job, qremap_internal_elapsed(job));
}

void qremap_internal_warn(const char *message)
{
    warning("%s", message);
}

const char *qremap_version(void)
{
    return PACKAGE_VERSION;
}
