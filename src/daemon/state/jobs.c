/* Opens, feeds and closes jobs. */
#include "daemon/state/jobs.h"

#include <stdio.h>
#include <utlist.h>

#include "daemon/util.h"

static void note_learning(const struct job *job)
{
    if (job->model->profile)
        profile_changed(job->model->profile);
}

struct job *job_open(struct profile *profile, const struct job_options *options, struct job **list)
{
    /* The seed depends on the profile's history alone, so the same runs get the same advice. */
    struct advisor_options advice = {
        .unit = options->unit, .remap_cost = options->remap_cost, .seed = profile->stored.runs};
    struct advisor_job *advisor = advisor_job_create(&profile->model->learned, &advice);
    if (!advisor)
        return NULL;
    struct service *service = profile->profiles->service;
    struct job *job = NEW(struct job);
    *job = (struct job){.id = ++service->last_job_id,
                        .list = list,
                        .advisor = advisor,
                        .model = profile->model,
                        .unit = options->unit,
                        .service = service,
                        .user = profile->owner,
                        .profile_name = must(strdup(profile->stored.key.name)),
                        .label = must(strdup(options->label)),
                        .ranks = options->ranks,
                        .started = clock_seconds(CLOCK_REALTIME)};
    HASH_ADD(hh, service->jobs, id, sizeof job->id, job);
    DL_APPEND(*list, job);
    model_add_job(job->model);
    job->user->jobs++;
    service->counters.jobs++;
    profile->stored.runs++;
    note_learning(job);
    return job;
}

struct job *job_find(const struct service *service, int64_t id)
{
    struct job *job;
    HASH_FIND(hh, service->jobs, &id, sizeof id, job);
    return job;
}

struct job *job_newest(const struct service *service)
{
    const UT_hash_table *table = service->jobs ? service->jobs->hh.tbl : NULL;
    return table ? ELMT_FROM_HH(table, table->tail) : NULL;
}

struct advisor_advice job_step(struct job *job, const struct advisor_report *report)
{
    bool measured = report->has_loads && job->unit == ADVISOR_SECONDS;
    double before = measured ? 0 : advisor_summary(job->advisor).imbalance_time;
    struct advisor_advice advice = advisor_step(job->advisor, report);
    series_add_step(&job->series, report->time,
                    measured ? report->max - report->mean
                             : advisor_summary(job->advisor).imbalance_time - before);
    job->estimated |= !measured;
    job->service->counters.steps++;
    note_learning(job);
    return advice;
}

void job_remapped(struct job *job, double cost)
{
    advisor_remapped(job->advisor, cost);
    series_add_remap(&job->series);
    job->service->counters.remaps++;
    note_learning(job);
}

struct store_job job_summary(const struct job *job)
{
    struct store_job summary = {.id = job->id,
                                .profile.owner = job->user->uid,
                                .ranks = job->ranks,
                                .estimated = job->estimated,
                                .started = job->started,
                                .summary = advisor_summary(job->advisor)};
    snprintf(summary.profile.name, sizeof summary.profile.name, "%s", job->profile_name);
    snprintf(summary.label, sizeof summary.label, "%s", job->label);
    return summary;
}

struct store_job job_close(struct job *job, bool vanished)
{
    struct store_job summary = job_summary(job);
    summary.vanished = vanished;
    summary.ended = clock_seconds(CLOCK_REALTIME);
    advisor_job_destroy(job->advisor);
    note_learning(job);
    if (job->model->profile && summary.summary.steps > 0) {
        struct finished_job *finished = NEW(struct finished_job);
        finished->stored = summary;
        series_copy(&job->series, &finished->stored);
        profile_add_history(job->model->profile, finished);
    }
    model_remove_job(job->service->profiles, job->model);
    job->user->jobs--;
    DL_DELETE(*job->list, job);
    HASH_DELETE(hh, job->service->jobs, job);
    series_free(&job->series);
    free(job->profile_name);
    free(job->label);
    free(job);
    return summary;
}
