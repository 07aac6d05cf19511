/*
 * One run of an application. The daemon advises it when it can. A shadow advisor in the process
 * sees every report too, so that it can take over in the middle of a cycle.
 */
#include <fenv.h>
#include <qremap/qremap.h>
#include <stdlib.h>

#include "advisor/advisor.h"
#include "lib/environment.h"
#include "lib/link.h"
#include "lib/window.h"

struct qremap_job {
    struct link *link; /* NULL when switched off */
    double id;
    bool daemon_advises;
    bool mid_cycle; /* a step has been reported since the latest remap */
    struct advisor_profile shadow_profile;
    struct advisor_job *shadow;
    struct window window;
};

static void fall_back(qremap_job *job, const char *nonsense)
{
    link_drop(job->link, nonsense);
    job->daemon_advises = false;
}

/* A new connection has missed the cycle's earlier steps, so it takes over only between cycles. */
static void seek_daemon(qremap_job *job)
{
    const json_t *opened = job->daemon_advises ? NULL : link_poll(job->link);
    if (!opened || job->mid_cycle)
        return;
    json_t *id = json_object_get(opened, "job");
    job->id = json_number_value(id);
    job->daemon_advises = true;
    if (!json_is_number(id) || !is_amount(job->id))
        fall_back(job, "the reply names no job");
}

/* A name that is not UTF-8 becomes null, so that the daemon's refusal says what is wrong. */
static json_t *open_params(const char *profile, const struct qremap_options *options,
                           const struct advisor_options *advisor)
{
    return json_pack("{s:o?, s:s, s:o*, s:o*, s:o*}", "profile", json_string(profile), "unit",
                     advisor->unit == ADVISOR_WORK ? "work" : "seconds", "remap_cost",
                     advisor->remap_cost > 0 ? json_real(advisor->remap_cost) : NULL, "ranks",
                     options->ranks > 0 ? json_integer(options->ranks) : NULL, "label",
                     environment_label());
}

static bool start(qremap_job *job, const char *profile, const struct qremap_options *options)
{
    struct advisor_options advisor = {
        .unit = options->unit == QREMAP_SECONDS ? ADVISOR_SECONDS : ADVISOR_WORK,
        .remap_cost = is_amount(options->remap_cost) ? options->remap_cost : 0};
    job->shadow_profile.table = qlearn_create(&advisor_params);
    if (job->shadow_profile.table)
        job->shadow = advisor_job_create(&job->shadow_profile, &advisor);
    if (job->shadow)
        job->link = link_create(options, "open", open_params(profile, options, &advisor),
                                "advising from within this process meanwhile");
    if (!job->link)
        return false;
    seek_daemon(job);
    job->window.length = options->every;
    window_restart(&job->window, client_now());
    return true;
}

static void send_step(qremap_job *job, const struct advisor_report *report)
{
    struct client_number params[] = {{"job", job->id},
                                     {"time", report->time},
                                     {"max", report->max},
                                     {"mean", report->mean},
                                     {0}};
    if (!report->has_loads)
        params[2].name = NULL;
    link_send_numbers(job->link, "step", params);
}

static bool receive_advice(qremap_job *job, bool shadow_advice)
{
    json_t *result = link_receive(job->link);
    json_t *remap = json_object_get(result, "remap");
    bool advice = json_is_boolean(remap) ? json_is_true(remap) : shadow_advice;
    if (!json_is_boolean(remap))
        fall_back(job, result ? "the reply holds no advice" : NULL);
    json_decref(result);
    return advice;
}

static bool advise(qremap_job *job, double time, double max_load, double mean_load)
{
    struct advisor_report report = {.time = time};
    if (is_amount(max_load) && is_amount(mean_load))
        report = (struct advisor_report){
            .time = time, .has_loads = true, .max = max_load, .mean = fmin(mean_load, max_load)};
    seek_daemon(job);
    job->mid_cycle = true;
    if (job->daemon_advises)
        send_step(job, &report);
    bool shadow_advice = advisor_step(job->shadow, &report).remap; /* while the daemon works */
    return job->daemon_advises ? receive_advice(job, shadow_advice) : shadow_advice;
}

static void end_cycle(qremap_job *job, double cost)
{
    advisor_remapped(job->shadow, cost);
    job->mid_cycle = false;
    seek_daemon(job);
    if (!job->daemon_advises)
        return;
    link_send_numbers(job->link, "remapped",
                      (struct client_number[]){{"job", job->id}, {"cost", cost}, {0}});
    json_t *result = link_receive(job->link);
    if (!result)
        fall_back(job, NULL);
    json_decref(result);
}

/* Applications trap floating-point exceptions to find their own bugs, so ours are held back. */

qremap_job *qremap_open(const char *profile, const struct qremap_options *options)
{
    qremap_job *job = calloc(1, sizeof *job);
    if (!job || environment_disables())
        return job;
    fenv_t traps;
    feholdexcept(&traps);
    bool started =
        start(job, environment_profile(profile), options ? options : &(struct qremap_options){0});
    fesetenv(&traps);
    if (started)
        return job;
    qremap_close(job);
    return NULL;
}

int qremap_report_step(qremap_job *job, double time, double max_load, double mean_load)
{
    if (qremap_source(job) == QREMAP_OFF)
        return 0;
    fenv_t traps;
    feholdexcept(&traps);
    bool remap = is_amount(time) && advise(job, time, max_load, mean_load);
    fesetenv(&traps);
    return remap;
}

void qremap_report_remap(qremap_job *job, double cost)
{
    if (qremap_source(job) == QREMAP_OFF)
        return;
    fenv_t traps;
    feholdexcept(&traps);
    end_cycle(job, is_amount(cost) ? cost : 0);
    fesetenv(&traps);
}

int qremap_close(qremap_job *job)
{
    if (!job)
        return -1;
    fenv_t traps;
    feholdexcept(&traps);
    bool saved =
        job->daemon_advises && link_finish(job->link, "close", json_pack("{s:f}", "job", job->id));
    link_destroy(job->link);
    advisor_job_destroy(job->shadow);
    qlearn_destroy(job->shadow_profile.table);
    free(job);
    fesetenv(&traps);
    return saved ? 0 : -1;
}

int qremap_step(qremap_job *job, double max_load, double mean_load)
{
    if (!job || !window_add(&job->window, client_now(), max_load, mean_load))
        return 0;
    struct window *window = &job->window;
    int remap = qremap_report_step(job, window->step_start - window->start, window->max_load,
                                   window->mean_load);
    window_restart(window, client_now());
    return remap;
}

void qremap_remapped(qremap_job *job)
{
    if (!job)
        return;
    qremap_report_remap(job, client_now() - job->window.step_start);
    window_restart(&job->window, client_now());
}

enum qremap_source qremap_source(const qremap_job *job)
{
    if (!job || !job->link)
        return QREMAP_OFF;
    return job->daemon_advises ? QREMAP_DAEMON : QREMAP_LOCAL;
}

const char *qremap_version(void)
{
    return PACKAGE_VERSION;
}
