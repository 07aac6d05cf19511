/*
 * The calls of a job, as each process of its group makes them. Most short steps are only noted. In
 * an exchange the ranks' measurements are reduced to the root, whose verdict is broadcast.
 *
 * Applications trap floating-point exceptions to find their own bugs, so ours are held back in all
 * but the noting of a step, which raises none.
 */
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "lib/amount.h"
#include "lib/environment.h"
#include "lib/root.h"
#include "lib/warning.h"

struct stopwatch {
    double started;
    double counted; /* before `started` */
    bool stopped;
};

struct qremap_job {
    const struct group *group;
    struct root *root; /* NULL on the other ranks */
    struct verdict verdict;
    struct stopwatch stopwatch;
    double exchange_time; /* of the latest one */

    unsigned steps_in_call; /* that the next one ends */

    /* With `every`, that many of the application's steps make one of the advisor's. */
    unsigned every;
    struct step unfinished;
    struct window window;

    /* Of the workers whose loads this process passes: in an MPI job, only its own. */
    struct forecast_history *histories;
    size_t workers;
    size_t kinds;
};

static const struct group ALONE = {.is_root = true, .now = clock_now};

enum qremap_source qremap_source(const qremap_job *job)
{
    return job ? job->verdict.source : QREMAP_OFF;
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
        job->stopwatch = (struct stopwatch){.counted = seconds, .stopped = true};
}

void qremap_pause(qremap_job *job)
{
    qremap_set_elapsed(job, qremap_internal_elapsed(job));
}

void qremap_resume(qremap_job *job)
{
    if (is_on(job))
        job->stopwatch = (struct stopwatch){job->group->now(), job->stopwatch.counted, false};
}

/* Exchanges */

static void broadcast(const struct group *group, void *bytes, size_t size)
{
    if (group->broadcast)
        group->broadcast(group, bytes, size);
}

static void sum_to_all(const struct group *group, double *values, size_t count)
{
    if (group->sum_to_all)
        group->sum_to_all(group, values, count);
}

struct measurements {
    struct statistic values[MEASURED_WINDOW + WINDOW_STATISTICS];
};

/* All ranks leave together, so what follows is timed from here. */
static bool exchange(qremap_job *job, enum occasion occasion, struct measurements *measured)
{
    fenv_t traps;
    feholdexcept(&traps);
    const struct group *group = job->group;
    double start = group->now();
    struct statistic *values = measured->values;
    values[MEASURED_EXCHANGE_RATE] =
        statistic_of(1 / fmax(job->exchange_time, LEAST_EXCHANGE_COST), 0);
    values[MEASURED_TIME].max += job->window.time;
    size_t count = MEASURED_WINDOW + window_statistics(&job->window, &values[MEASURED_WINDOW]);
    if (group->reduce)
        group->reduce(group, values, count);
    job->verdict.answer = false;
    if (job->root)
        job->verdict = root_decide(job->root, occasion, &job->window, values);
    broadcast(group, &job->verdict, sizeof job->verdict);
    window_clear(&job->window);
    job->stopwatch = (struct stopwatch){.started = group->now()};
    job->exchange_time = job->stopwatch.started - start;
    fesetenv(&traps);
    return job->verdict.answer;
}

static bool report_window(qremap_job *job, enum occasion occasion)
{
    return exchange(job, occasion, &(struct measurements){0});
}

/* Opening and closing */

static void free_job(qremap_job *job)
{
    if (job)
        free(job->histories);
    free(job);
}

/* Memory for every rank or for none. */
static qremap_job *allocate(const struct group *group)
{
    qremap_job *job = malloc(sizeof *job);
    if (job)
        *job = (qremap_job){.group = group,
                            .steps_in_call = 1,
                            .histories = calloc(1, sizeof *job->histories),
                            .workers = 1};
    double failures = !job || !job->histories;
    sum_to_all(group, &failures, 1);
    if (failures == 0)
        return job;
    free_job(job);
    return NULL;
}

/* Every rank notes the profile, since any may be the root of the program's next job. */
static void start(qremap_job *job, const char *profile, const struct qremap_options *options)
{
    const struct group *group = job->group;
    char requested[PROFILE_NAME_SIZE] = "";
    if (group->is_root)
        snprintf(requested, sizeof requested, "%s",
                 profile ? profile : program_invocation_short_name);
    broadcast(group, requested, sizeof requested);
    char name[PROFILE_NAME_SIZE];
    environment_profile(requested, environment_note_profile(requested), name);

    if (group->is_root && !environment_disables())
        job->root = root_open(name, options);
    job->every = options->every > 0 ? (unsigned)options->every : 1;
    for (const char *name = options->kinds; name; name = strchr(name + 1, ','))
        job->kinds++;
    broadcast(group, &job->kinds, sizeof job->kinds);
    job->verdict = root_verdict(job->root);
    broadcast(group, &job->every, sizeof job->every);
    broadcast(group, &job->verdict, sizeof job->verdict);
    job->stopwatch.started = group->now();
}

qremap_job *qremap_internal_open(const struct group *group, const char *profile,
                                 const struct qremap_options *options)
{
    fenv_t traps;
    feholdexcept(&traps);
    qremap_job *job = allocate(group);
    if (job)
        start(job, profile, options ? options : &(struct qremap_options){0});
    fesetenv(&traps);
    return job;
}

qremap_job *qremap_open(const char *profile, const struct qremap_options *options)
{
    return qremap_internal_open(&ALONE, profile, options);
}

int qremap_close(qremap_job *job)
{
    bool saved = is_on(job) && report_window(job, ON_CLOSE);
    free_job(job);
    return saved ? 0 : -1;
}

/* Steps */

void qremap_set_steps(qremap_job *job, int count)
{
    if (job && count > 0)
        job->steps_in_call = (unsigned)count;
}

/* Returns whether the call completes a step. */
static bool note_call(qremap_job *job, const struct statistic *load, unsigned every)
{
    double now = job->group->now();
    struct step *step = &job->unfinished;
    step_add(step,
             &(struct step){job->steps_in_call, read_stopwatch(&job->stopwatch, now),
                            load->ranks > 0 ? load->max : QREMAP_NO_LOAD, statistic_mean(load)});
    job->steps_in_call = 1;
    job->stopwatch = (struct stopwatch){.started = now};
    if (step->count < every)
        return false;
    step->count /= every;
    window_add(&job->window, step);
    *step = (struct step){0};
    return true;
}

/* Only a process on its own can go by its clock: ranks would disagree. */
static bool is_due(const qremap_job *job, unsigned steps)
{
    return job->window.steps >= steps ||
           (job->group == &ALONE && job->window.latest.time >= LONG_STEP);
}

static bool end_step(qremap_job *job, struct statistic load, enum occasion occasion)
{
    if (!is_on(job) || !note_call(job, &load, occasion == ON_TIMED_STEP ? 1 : job->every))
        return false;
    if (occasion == ON_TIMED_STEP ||
        is_due(job,
               occasion == ON_STEP ? job->verdict.steps_to_advice : job->verdict.steps_to_report))
        return report_window(job, occasion);
    return occasion == ON_STEP && job->verdict.standing_answer;
}

/* Without the memory for new histories there are none, and all weights are 1. */
static void set_workers(qremap_job *job, size_t workers)
{
    if (workers == job->workers)
        return;
    free(job->histories);
    job->histories = workers > 0 ? calloc(workers, sizeof *job->histories) : NULL;
    job->workers = job->histories ? workers : 0;
}

int qremap_end_step(qremap_job *job, const double *loads, const double *counts, int workers,
                    const struct qremap_step_options *options)
{
    (void)counts;
    if (!is_on(job))
        return 0;
    if (options)
        qremap_set_steps(job, options->steps);
    if (options && is_amount(options->seconds) && options->seconds > 0)
        qremap_set_elapsed(job, options->seconds);
    size_t count = loads && workers > 0 ? (size_t)workers : 0;
    set_workers(job, count);
    struct statistic all = {0};
    for (size_t worker = 0; worker < count; worker++) {
        struct statistic load = statistic_of(loads[worker], loads[worker]);
        statistic_add(&all, &load);
        if (worker < job->workers)
            forecast_observe(&job->histories[worker], load.max, job->steps_in_call);
    }
    return end_step(job, all, options && options->cannot_remap ? ON_STEP_ONLY : ON_STEP);
}

int qremap_step_loads(qremap_job *job, const double *loads, int count, int can_remap)
{
    return qremap_end_step(job, loads, NULL, count,
                           &(struct qremap_step_options){.cannot_remap = !can_remap});
}

int qremap_step(qremap_job *job, double max_load, double mean_load)
{
    return end_step(job, statistic_of(max_load, mean_load), ON_STEP);
}

void qremap_step_only(qremap_job *job, double max_load, double mean_load)
{
    end_step(job, statistic_of(max_load, mean_load), ON_STEP_ONLY);
}

int qremap_report_step(qremap_job *job, double time, double max_load, double mean_load)
{
    qremap_set_elapsed(job, time);
    return is_amount(time) && end_step(job, statistic_of(max_load, mean_load), ON_TIMED_STEP);
}

/* Remaps */

int qremap_ask(qremap_job *job, double max_load, double mean_load, int steps_to_next,
               double remap_cost)
{
    if (!is_on(job))
        return 0;
    if (job->group != &ALONE && is_amount(max_load))
        forecast_expect(job->histories, max_load);
    return exchange(job, ON_ASK,
                    &(struct measurements){{
                        [MEASURED_LOAD] = statistic_of(max_load, mean_load),
                        [MEASURED_COST] = statistic_of(remap_cost, 0),
                        [MEASURED_STEPS_TO_NEXT] = statistic_of(steps_to_next, 0),
                    }});
}

int qremap_ask_plan(qremap_job *job, double planned_max)
{
    return is_on(job) &&
           exchange(job, ON_PLAN,
                    &(struct measurements){{
                        [MEASURED_TIME] = statistic_of(qremap_internal_elapsed(job), 0),
                        [MEASURED_LOAD] = statistic_of(planned_max, 0),
                    }});
}

static void forecast_weights(qremap_job *job, double *weights)
{
    double totals[FORECAST_TOTALS] = {0};
    for (size_t worker = 0; worker < job->workers; worker++)
        forecast_add_totals(&job->histories[worker], totals);
    sum_to_all(job->group, totals, FORECAST_TOTALS);

    double evidence[FORECAST_EVIDENCE] = {0};
    for (size_t worker = 0; worker < job->workers; worker++)
        forecast_add_evidence(&job->histories[worker], totals, evidence);
    sum_to_all(job->group, evidence, FORECAST_EVIDENCE);

    double gains[FORECAST_GAINS] = {0};
    if (job->root)
        root_gains(job->root, evidence, gains);
    broadcast(job->group, gains, sizeof gains);
    for (size_t worker = 0; worker < job->workers; worker++)
        weights[worker] = forecast_factor(&job->histories[worker], totals, gains);
}

void qremap_weights(qremap_job *job, double *weights, int count)
{
    for (int worker = 0; weights && worker < count; worker++)
        weights[worker] = 1;
    if (!is_on(job) || !weights || count <= 0 || (size_t)count != job->workers)
        return;
    fenv_t traps;
    feholdexcept(&traps);
    forecast_weights(job, weights);
    fesetenv(&traps);
}

int qremap_item_weights(qremap_job *job, double *weights, int workers)
{
    for (size_t i = 0; job && weights && workers > 0 && i < (size_t)workers * job->kinds; i++)
        weights[i] = 1;
    return 0;
}

void qremap_report_remap(qremap_job *job, double cost)
{
    if (!is_on(job))
        return;
    job->unfinished = (struct step){0};
    for (size_t worker = 0; worker < job->workers; worker++)
        forecast_remapped(&job->histories[worker]);
    exchange(job, ON_REMAP, &(struct measurements){{[MEASURED_TIME] = statistic_of(cost, 0)}});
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
