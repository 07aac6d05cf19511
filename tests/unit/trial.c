/* Plays the trials of test_situations.c. */
#include "trial.h"

#include "sim/score/hindsight.h"

struct application {
    struct advised advised;
    struct trial trial;
    size_t step;
    size_t counted_remaps;
    struct rule_progress progress;
};

struct workload workload_create(struct workload_model model)
{
    struct workload workload = {.model = model};
    struct random seeds = {1};
    for (size_t i = 0; i < TRIAL_RUNS; i++) {
        workload.training[i] = model_run_create(&model, random_bits(&seeds));
        workload.scored[i] = model_run_create(&model, random_bits(&seeds));
    }
    return workload;
}

void workload_destroy(struct workload *workload)
{
    for (size_t i = 0; i < TRIAL_RUNS; i++) {
        model_run_destroy(workload->training[i]);
        model_run_destroy(workload->scored[i]);
    }
}

struct trial trial_plain(const struct workload *workload, double remap_cost)
{
    return (struct trial){.workload = workload, .remap_cost = remap_cost, .guess = remap_cost};
}

static bool report_step(struct remap_policy *policy, const struct played_step *step)
{
    struct application *application = (struct application *)policy;
    struct advisor_report report = advised_report(&application->advised, step);
    if (application->trial.disturb)
        application->trial.disturb(&report, step->index);
    application->step = step->index;
    bool advised = advised_send(&application->advised, step, &report);
    if (!application->trial.stop_at_rise)
        return advised;
    double loss = step->busy.max - step->busy.mean;
    double cost = application->trial.remap_cost * application->trial.workload->model.step_seconds;
    rule_observe(&application->progress, 1, loss);
    return rule_due(&(struct remap_rule){.kind = RULE_SAR}, &application->progress, loss, 0, cost);
}

static void report_remap(struct remap_policy *policy, double cost)
{
    struct application *application = (struct application *)policy;
    struct trial *trial = &application->trial;
    advised_remapped(&application->advised, trial->first_cost > 0 ? trial->first_cost : cost);
    trial->first_cost = 0;
    rule_restart_cycle(&application->progress);
    if (application->step >= trial->count_from &&
        (trial->count_to == 0 || application->step < trial->count_to))
        application->counted_remaps++;
}

static struct outcome play(struct trial trial, struct advisor_profile *profile,
                           const struct run *run, uint64_t seed)
{
    double step_seconds = trial.workload->model.step_seconds;
    struct advised_options options = {.reporting = trial.reporting,
                                      .basic_calls = !trial.all_calls,
                                      .weights = trial.weights,
                                      .frozen = trial.frozen,
                                      .remap_cost = trial.guess * step_seconds,
                                      .seed = seed};
    struct application application = {.advised = advised_open(profile, options, run),
                                      .trial = trial};
    struct remap_policy *policy = &application.advised.policy;
    policy->wants_remap = report_step;
    policy->remapped = report_remap;
    struct outcome outcome = policy_play(policy, run, trial.remap_cost * step_seconds, NULL);
    advised_close(&application.advised);
    outcome.remaps = application.counted_remaps;
    return outcome;
}

struct advisor_profile trial_trained_profile(struct trial trial)
{
    struct advisor_profile profile = advised_new_profile();
    for (size_t i = 0; i < TRIAL_RUNS; i++)
        play(trial, &profile, trial.workload->training[i], TRIAL_RUNS + i);
    return profile;
}

struct outcome trial_play(struct trial trial, struct advisor_profile *profile, size_t run)
{
    return play(trial, profile, trial.workload->scored[run], run);
}

struct outcome trial_cold(struct trial trial)
{
    struct outcome total = {0};
    for (size_t i = 0; i < TRIAL_RUNS; i++) {
        struct advisor_profile profile = advised_new_profile();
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
        const struct run *run = trial.workload->scored[i];
        struct hindsight hindsight;
        hindsight_search(run, trial.remap_cost * trial.workload->model.step_seconds, run->steps,
                         &hindsight, NULL, NULL);
        lost += hindsight.best.lost;
    }
    return lost;
}
