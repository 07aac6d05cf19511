/* Makes the calls that an application would make. */
#include "sim/score/advised.h"

#include <string.h>

#include "output/fatal.h"

/* Reports the step, and asks if a remap is possible only now and then. */
static bool remap_is_advised(struct scored_job *scored, const struct play *play,
                             const struct advised_options *options)
{
    const struct job *job = play->job;
    struct advisor_report report = {.time = play->busy.max + job->step_overhead,
                                    .has_loads = options->reporting != REPORT_TIME,
                                    .cannot_remap = job->remap_period > 1 && !options->basic_calls};
    if (report.has_loads) {
        bool work = options->reporting == REPORT_WORK;
        struct load load = work ? job->work(job, play->mapping, play->step) : play->busy;
        report.max = load.max;
        report.mean = load.mean;
    }
    bool advised = scored_step(scored, &report);
    if (!job_can_remap_after(job, play->step))
        return false;
    struct advisor_ask ask = {.steps_to_next = job->remap_period};
    return report.cannot_remap ? scored_ask(scored, &ask) : advised;
}

static struct forecast_job *open_forecast(const struct advisor_profile *profile, size_t ranks)
{
    struct forecast_job *forecast = forecast_job_create(
        &(struct forecast_group){0}, &(struct forecast_kinds){0}, profile->memory);
    return memory_check(forecast && forecast_job_resize(forecast, ranks) ? forecast : NULL);
}

/* Sets the factors of a remap, and tells the profile and the advisor of them. */
static void use_weights(struct forecast_job *forecast, struct advisor_profile *profile,
                        struct advisor_job *advisor, double *factors)
{
    double news[FORECAST_NEWS];
    forecast_job_weights(forecast, true, factors);
    forecast_job_news(forecast, news);
    memcpy(profile->memory, news, FORECAST_MEMORY * sizeof *news);
    advisor_expect_weights(advisor);
    forecast_job_remapped(forecast);
}

struct outcome play_advised(struct play *play, struct advisor_profile *profile,
                            struct advised_options options)
{
    const struct job *job = play->job;
    bool work = options.reporting == REPORT_WORK;
    bool weights = options.weights && options.reporting != REPORT_TIME && job->remap_weighted;
    struct advisor_options opening = {.unit = work ? ADVISOR_WORK : ADVISOR_SECONDS,
                                      .remap_cost = options.remap_cost,
                                      .steps = options.basic_calls ? 0 : job->steps,
                                      .seed = options.seed,
                                      .frozen = options.frozen};
    if (!profile->table)
        profile->table = memory_check(qlearn_create(&advisor_params));
    struct advisor_job *advisor = memory_check(advisor_job_create(profile, &opening));
    struct scored_job scored = {0};
    scored_start(&scored, advisor, options.neighbours ? NEIGHBOURS : LOCKSTEP);
    struct forecast_job *forecast = weights ? open_forecast(profile, job->ranks) : NULL;
    double *per_rank = weights ? memory_array(job->ranks, sizeof *per_rank) : NULL;

    while (play_begin_step(play)) {
        if (weights) {
            job->rank_loads(job, play->mapping, play->step, work, per_rank);
            forecast_job_step(forecast, per_rank, NULL, 1);
        }
        if (remap_is_advised(&scored, play, &options)) {
            if (weights)
                use_weights(forecast, profile, advisor, per_rank);
            scored_remapped(&scored, play_end_step(play, true, per_rank));
        } else {
            play_end_step(play, false, NULL);
        }
    }
    scored_close(&scored);
    forecast_job_destroy(forecast);
    free(per_rank);
    return play->outcome;
}
