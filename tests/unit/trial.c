/* Plays the trials of test_situations.c. */
#include "trial.h"

#include <stdlib.h>

#include "sim/score/hindsight.h"

/* The job that is being played. */
static struct application {
    struct play play;
    struct trial trial;
    size_t counted_remaps;
    struct rule_progress progress;
} application;

struct workload workload_create(struct workload_model model)
{
    struct workload workload = {.model = model};
    struct random seeds = {1};
    for (size_t i = 0; i < TRIAL_RUNS; i++) {
        workload.training[i] = model_job_create(&model, random_bits(&seeds));
        workload.scored[i] = model_job_create(&model, random_bits(&seeds));
    }
    return workload;
}

void workload_destroy(struct workload *workload)
{
    for (size_t i = 0; i < TRIAL_RUNS; i++) {
        model_job_destroy(workload->training[i]);
        model_job_destroy(workload->scored[i]);
    }
}

struct trial trial_plain(const struct workload *workload, double remap_cost)
{
    return (struct trial){.workload = workload, .remap_cost = remap_cost, .guess = remap_cost};
}

/* The linker's --wrap puts these between the simulator and the advisor, and chooses the names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(scored_step) __real_scored_step;
__typeof__(scored_remapped) __real_scored_remapped;

bool __wrap_scored_step(struct scored_job *job, const struct advisor_report *step)
{
    const struct play *play = &application.play;
    struct advisor_report report = *step;
    if (application.trial.disturb)
        application.trial.disturb(&report, play->step);
    bool advised = __real_scored_step(job, &report);
    if (!application.trial.stop_at_rise)
        return advised;
    double loss = play->busy.max - play->busy.mean;
    rule_observe(&application.progress, 1, loss);
    return rule_due(&(struct remap_rule){.kind = RULE_SAR}, &application.progress, loss, 0,
                    play->remap_cost);
}

void __wrap_scored_remapped(struct scored_job *job, double cost)
{
    struct trial *trial = &application.trial;
    __real_scored_remapped(job, trial->first_cost > 0 ? trial->first_cost : cost);
    trial->first_cost = 0;
    rule_restart_cycle(&application.progress);
    size_t step = application.play.step - 1;
    if (step >= trial->count_from && (trial->count_to == 0 || step < trial->count_to))
        application.counted_remaps++;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static struct outcome play(struct trial trial, struct advisor_profile *profile,
                           const struct job *job, uint64_t seed)
{
    double step_seconds = trial.workload->model.step_seconds;
    struct advised_options options = {.reporting = trial.reporting,
                                      .basic_calls = !trial.all_calls,
                                      .weights = trial.weights,
                                      .frozen = trial.frozen,
                                      .remap_cost = trial.guess * step_seconds,
                                      .seed = seed};
    application = (struct application){
        .play = {.job = job, .remap_cost = trial.remap_cost * step_seconds}, .trial = trial};
    double lost = play_advised(&application.play, profile, options).lost;
    return (struct outcome){lost, application.counted_remaps};
}

struct advisor_profile trial_trained_profile(struct trial trial)
{
    struct advisor_profile profile = {0};
    for (size_t i = 0; i < TRIAL_RUNS; i++)
        play(trial, &profile, trial.workload->training[i], TRIAL_RUNS + i);
    return profile;
}

struct outcome trial_play(struct trial trial, struct advisor_profile *profile, size_t job)
{
    return play(trial, profile, trial.workload->scored[job], job);
}

struct outcome trial_cold(struct trial trial)
{
    struct outcome total = {0};
    for (size_t i = 0; i < TRIAL_RUNS; i++) {
        struct advisor_profile profile = {0};
        outcome_add(&total, trial_play(trial, &profile, i));
        qlearn_destroy(profile.table);
    }
    return total;
}

struct outcome trial_warm(struct trial trial)
{
    struct outcome total = {0};
    struct advisor_profile profile = trial_trained_profile(trial);
    for (size_t i = 0; i < TRIAL_RUNS; i++)
        outcome_add(&total, trial_play(trial, &profile, i));
    qlearn_destroy(profile.table);
    return total;
}

double trial_best(struct trial trial)
{
    double lost = 0;
    for (size_t i = 0; i < TRIAL_RUNS; i++) {
        const struct job *job = trial.workload->scored[i];
        double remap_cost = trial.remap_cost * trial.workload->model.step_seconds;
        struct hindsight hindsight = hindsight_search(job, remap_cost, job->steps, NULL);
        free(hindsight.schedule);
        lost += hindsight.best.lost;
    }
    return lost;
}
