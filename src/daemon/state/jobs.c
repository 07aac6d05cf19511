/* Opens, feeds and closes jobs. */
#include "daemon/state/jobs.h"

#include <stdio.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/state/changes.h"
#include "daemon/util.h"
#include "store/runs/private.h"

static void note_learning(const struct job *job)
{
    if (job->live->profile)
        profile_changed(job->live->profile);
}

struct job *job_open(struct profile *profile, const struct job_options *options, struct job **list)
{
    /* The seed depends on the profile's history alone, so the same runs get the same advice. */
    struct advisor_options advice = options->advice;
    advice.seed = profile->stored.runs;
    if (!memory_reserve(JOB_BYTES, MEMORY_ORDINARY))
        return NULL;
    struct advisor_job *advisor = must(advisor_job_create(&profile->live->learned, &advice));
    struct service *service = profile->profiles->service;
    struct job *job = NEW(struct job);
    *job = (struct job){.id = store_next_job_id(service->store),
                        .list = list,
                        .advisor = advisor,
                        .live = profile->live,
                        .service = service,
                        .user = profile->owner,
                        .profile_name = must(strdup(profile->stored.key.name)),
                        .label = must(strdup(options->label)),
                        .ranks = options->ranks,
                        .rule = advice.rule,
                        .started = clock_date()};
    HASH_ADD(hh, service->jobs, id, sizeof job->id, job);
    DL_APPEND(*list, job);
    live_table_add_job(job->live);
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

static void drop_histories(struct job *job)
{
    job->user->ranks -= job->histories ? job->loads_given : 0;
    free(job->histories);
    job->histories = NULL;
}

/* Returns how many of the loads have a history: all or none. Advice goes on without. */
static size_t follow_ranks(struct job *job, struct rank_loads loads)
{
    if (loads.count == 0 || (job->histories && loads.count == job->loads_given))
        return loads.count;
    drop_histories(job);
    job->loads_given = loads.count;
    if (job->user->ranks + loads.count <= MAX_USER_RANKS &&
        memory_available(loads.count * sizeof *job->histories, MEMORY_BULK))
        job->histories = calloc(loads.count, sizeof *job->histories);
    if (!job->histories)
        return 0;
    job->user->ranks += loads.count;
    return loads.count;
}

struct advisor_advice job_step(struct job *job, const struct advisor_report *report,
                               struct rank_loads loads)
{
    for (size_t i = 0, count = follow_ranks(job, loads); i < count; i++)
        forecast_observe(&job->histories[i], loads.values[i], report->steps);
    struct advisor_advice advice = advisor_step(job->advisor, report);
    /* The advisor may revise an estimate. The series follows as far as this report allows. */
    double missing = advisor_summary(job->advisor).imbalance_time - job->imbalance_in_series;
    double imbalance = fmax(0, fmin(missing, report->time));
    job->imbalance_in_series += imbalance;
    series_add_steps(&job->series, report->steps, report->time, imbalance);
    job->steps += report->steps;
    job->service->counters.steps += report->steps;
    note_learning(job);
    return advice;
}

struct advisor_advice job_ask(struct job *job, const struct advisor_chance *chance,
                              struct rank_loads loads)
{
    for (size_t i = 0, count = follow_ranks(job, loads); i < count; i++)
        forecast_expect(&job->histories[i], loads.values[i]);
    struct advisor_advice advice = advisor_ask(job->advisor, chance);
    note_learning(job);
    return advice;
}

void job_weights(struct job *job, double *factors)
{
    forecast_factors(job->live->learned.memory, job->histories, job->loads_given, factors);
    advisor_expect_weights(job->advisor);
    note_learning(job);
}

void job_gains(struct job *job, const double evidence[FORECAST_EVIDENCE],
               double gains[FORECAST_GAINS])
{
    forecast_learn(job->live->learned.memory, evidence, gains);
    advisor_expect_weights(job->advisor);
    note_learning(job);
}

void job_remapped(struct job *job, double cost)
{
    for (size_t i = 0; job->histories && i < job->loads_given; i++)
        forecast_remapped(&job->histories[i]);
    advisor_remapped(job->advisor, cost);
    series_add_remap(&job->series);
    job->service->counters.remaps++;
    note_learning(job);
}

struct store_job job_summary(const struct job *job)
{
    struct store_job summary = {.id = job->id,
                                .profile.owner = job->user->uid,
                                .ranks = job->ranks ? job->ranks : (uint32_t)job->loads_given,
                                .started = job->started,
                                .summary = advisor_summary(job->advisor)};
    rule_name(&job->rule, summary.rule);
    snprintf(summary.profile.name, sizeof summary.profile.name, "%s", job->profile_name);
    snprintf(summary.label, sizeof summary.label, "%s", job->label);
    return summary;
}

struct store_job job_close(struct job *job, bool vanished)
{
    struct store_job summary = job_summary(job);
    summary.vanished = vanished;
    summary.ended = clock_date();
    advisor_job_destroy(job->advisor);
    note_learning(job);
    if (job->live->profile && summary.summary.steps > 0) {
        struct finished_job *finished = NEW(struct finished_job);
        finished->stored = summary;
        series_copy(&job->series, &finished->stored);
        profile_add_history(job->live->profile, finished);
    }
    live_table_remove_job(job->service->profiles, job->live);
    job->user->jobs--;
    DL_DELETE(*job->list, job);
    HASH_DELETE(hh, job->service->jobs, job);
    drop_histories(job);
    series_free(&job->series);
    free(job->profile_name);
    free(job->label);
    free(job);
    memory_release(JOB_BYTES);
    return summary;
}
