/* Opens, feeds and closes jobs. */
#include "daemon/state/jobs.h"

#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/state/changes.h"
#include "daemon/state/work.h"
#include "daemon/util.h"
#include "store/runs/private.h"

static struct job *jobs; /* by id, and in the order of their ids */

static void note_learning(const struct job *job)
{
    if (job->live->profile)
        profile_changed(job->live->profile);
}

struct job *job_open(struct profile *profile, const struct job_options *options, struct job **list)
{
    /* The seed depends on the profile's history alone, so the same jobs get the same advice. */
    struct advisor_options advice = options->advice;
    advice.seed = profile->stored.runs;
    if (!memory_reserve(JOB_BYTES, MEMORY_ORDINARY))
        return NULL;
    struct job *job = NEW(struct job);
    *job = (struct job){.id = store_next_job_id(&service.store),
                        .list = list,
                        .advisor = must(advisor_job_create(&profile->live->learned, &advice)),
                        .live = profile->live,
                        .user = profile->owner,
                        .profile_name = must(strdup(profile->stored.key.name)),
                        .label = must(strdup(options->label)),
                        .setting = must(strdup(options->setting)),
                        .kinds = options->kinds,
                        .ranks = options->ranks,
                        .rule = advice.rule,
                        .started = clock_date()};
    memcpy(job->known.memory, job->live->learned.memory, sizeof job->known.memory);
    HASH_ADD(hh, jobs, id, sizeof job->id, job);
    DL_APPEND(*list, job);
    live_table_add_job(job->live);
    job->user->jobs++;
    service.counters.jobs++;
    profile->stored.runs++;
    note_learning(job);
    return job;
}

struct job *job_find(int64_t id)
{
    struct job *job;
    HASH_FIND(hh, jobs, &id, sizeof id, job);
    return job;
}

struct job *job_newest(void)
{
    return jobs ? ELMT_FROM_HH(jobs->hh.tbl, jobs->hh.tbl->tail) : NULL;
}

size_t job_rank_quota(const struct job *job, size_t ranks)
{
    return ranks * (job->kinds.count > 0 ? SAMPLE_BLOCKS : 1);
}

static void drop_ranks(struct job *job)
{
    job->user->ranks -= job_rank_quota(job, forecast_job_ranks(job->forecast));
    forecast_job_resize(job->forecast, 0);
}

/* Advice goes on without them. */
bool job_follow_ranks(struct job *job, size_t ranks)
{
    if (!job->forecast)
        job->forecast =
            must(forecast_job_create(&(struct forecast_group){0}, &job->kinds, job->known.memory));
    job->loads_given = ranks;
    if (ranks == forecast_job_ranks(job->forecast))
        return true;
    drop_ranks(job);
    if (job->user->ranks + job_rank_quota(job, ranks) > MAX_USER_RANKS ||
        !memory_available(ranks * forecast_job_rank_bytes(&job->kinds), MEMORY_BULK) ||
        !forecast_job_resize(job->forecast, ranks))
        return false;
    job->user->ranks += job_rank_quota(job, ranks);
    return true;
}

static void note_ask(struct job *job, uint64_t steps_to_next)
{
    if (steps_to_next > 0 || job->steps > job->asked_at)
        job->steps_between_asks = steps_to_next > 0 ? steps_to_next : job->steps - job->asked_at;
    job->asked_at = job->steps;
}

static void add_signs(const struct job *job, struct advisor_report *report)
{
    uint64_t since_ask = job->steps - job->asked_at;
    double ahead = fmax((double)job->steps_between_asks, (double)since_ask) + (double)report->delay;
    struct forecast_signs signs = forecast_job_signs(job->forecast, ahead);
    report->misweighted = fmax(report->misweighted, forecast_misweighted(&signs));
    report->crowded |= signs.crowded > 0;
}

struct advisor_advice job_step(struct job *job, struct advisor_report *report,
                               struct rank_loads loads)
{
    job->steps += report->steps;
    if (!report->cannot_remap)
        note_ask(job, 0);
    if (loads.count > 0 && job_follow_ranks(job, loads.count)) {
        forecast_job_step(job->forecast, loads.values, loads.counts, report->steps);
        add_signs(job, report);
    }
    struct advisor_advice advice = advisor_step(job->advisor, report);
    /* The advisor may revise an estimate. The series follows as far as this report allows. */
    double missing = advisor_summary(job->advisor).imbalance_time - job->imbalance_in_series;
    double imbalance = fmax(0, fmin(missing, report->time));
    job->imbalance_in_series += imbalance;
    series_add_steps(&job->series, report->steps, report->time, imbalance);
    service.counters.steps += report->steps;
    note_learning(job);
    return advice;
}

struct advisor_advice job_ask(struct job *job, const struct advisor_ask *ask,
                              struct rank_loads loads)
{
    note_ask(job, ask->steps_to_next);
    if (loads.count > 0 && job_follow_ranks(job, loads.count))
        forecast_job_expect(job->forecast, loads.values);
    struct advisor_advice advice = advisor_ask(job->advisor, ask);
    note_learning(job);
    return advice;
}

void job_learn(struct job *job, const double news[FORECAST_NEWS])
{
    forecast_merge_memory(job->live->learned.memory, job->known.memory, news);
    memcpy(&job->known, news, sizeof job->known);
    if (job->known.weighted > 0)
        advisor_expect_weights(job->advisor);
    note_learning(job);
}

static void learn_from_forecast(struct job *job)
{
    double news[FORECAST_NEWS];
    forecast_job_news(job->forecast, news);
    job_learn(job, news);
}

struct forecast_weights job_weights(struct job *job, double *factors)
{
    struct forecast_weights weights = forecast_job_weights(job->forecast, true, factors);
    learn_from_forecast(job);
    return weights;
}

void job_remapped(struct job *job, double cost)
{
    if (job->forecast) {
        forecast_job_remapped(job->forecast);
        learn_from_forecast(job);
    }
    advisor_remapped(job->advisor, cost);
    series_add_remap(&job->series);
    service.counters.remaps++;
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
    snprintf(summary.setting, sizeof summary.setting, "%s", job->setting);
    work_describe(&job->kinds, &job->known.summary, summary.costs);
    return summary;
}

struct store_job job_close(struct job *job, bool vanished)
{
    if (job->forecast) {
        forecast_job_finish(job->forecast);
        learn_from_forecast(job);
        drop_ranks(job);
        forecast_job_destroy(job->forecast);
    }
    struct store_job summary = job_summary(job);
    summary.vanished = vanished;
    summary.ended = clock_date();
    advisor_job_destroy(job->advisor);
    note_learning(job);
    if (job->live->profile && summary.summary.steps > 0) {
        struct store_job *finished = NEW(struct store_job);
        *finished = summary;
        series_copy(&job->series, finished);
        profile_add_history(job->live->profile, finished);
    }
    live_table_remove_job(job->live);
    job->user->jobs--;
    DL_DELETE(*job->list, job);
    HASH_DELETE(hh, jobs, job);
    series_free(&job->series);
    free(job->profile_name);
    free(job->label);
    free(job->setting);
    free(job);
    memory_release(JOB_BYTES);
    return summary;
}
