/* The policies that are compared, and their scores. */
#include "sim/score/evaluation.h"

#include <math.h>
#include <string.h>

static const double ROUNDING = 1e-9; /* a loss below this share of the run time is none */

const struct policy policies[POLICIES] = {
    [NEVER] = {"never", "never remap", {.kind = RULE_NEVER}},
    [PERIODIC] = {"periodic", "every 50 steps", {RULE_EVERY, .interval = 50}},
    [THRESHOLD] = {"threshold", "threshold 1.1 every 10 steps", {RULE_THRESHOLD, 10, 1.1}},
    [MENON] = {"menon", "Menon's rule", {.kind = RULE_MENON}},
    [STOP_AT_RISE] = {"sar", "Stop-At-Rise", {.kind = RULE_SAR}},
    [TUNED] = {"tuned", .title = "threshold tuned in hindsight"},
    [FROZEN] = {"frozen", .title = "qremap, learning off"},
    [COLD] = {"cold", .title = "qremap, new profile"},
    [WARM] = {"warm", .title = "qremap, trained profile"},
    [WEIGHTS] = {"weights", .title = "qremap, trained, with weights"},
    [BEST] = {"best", .title = "best schedule without weights"},
};

static struct outcome play_policy(struct evaluation *self, enum policy_id id, const struct job *job,
                                  struct step_record *timelines)
{
    struct play play = {job, self->remap_cost,
                        .timeline = timelines ? timelines + id * job->steps : NULL};
    if (id <= TUNED)
        return play_rule(&play, id == TUNED ? self->tuned : policies[id].rule);
    if (id == COLD) {
        qlearn_destroy(self->profiles[id].table);
        self->profiles[id] = (struct advisor_profile){0};
    }
    self->options.weights = id == WEIGHTS;
    self->options.frozen = id == FROZEN;
    return play_advised(&play, &self->profiles[id], self->options);
}

void evaluation_train(struct evaluation *evaluation, const struct job *job)
{
    for (enum policy_id id = FROZEN; id <= WEIGHTS; id++)
        if (id != COLD)
            play_policy(evaluation, id, job, NULL);
    evaluation->options.seed++;
}

/* One setting has to serve all the scored jobs. */
static void tune(struct evaluation *self, const struct hindsight *hindsight)
{
    size_t best = 0;
    for (size_t i = 0; i < HINDSIGHT_SETTINGS; i++) {
        outcome_add(&self->settings[i], hindsight->settings[i]);
        if (self->settings[i].lost <= self->settings[best].lost)
            best = i;
    }
    self->tuned = hindsight_setting(best);
    self->outcomes[TUNED] = self->settings[best];
}

void evaluation_score(struct evaluation *evaluation, const struct job *job,
                      struct step_record *timelines, struct progress *progress)
{
    double cost = evaluation->remap_cost;
    struct hindsight hindsight = hindsight_search(job, cost, hindsight_width(job), progress);
    tune(evaluation, &hindsight);
    struct step_record *best = timelines ? timelines + BEST * job->steps : NULL;
    if (timelines) {
        play_policy(evaluation, TUNED, job, timelines);
        play_schedule(&(struct play){job, cost, .timeline = best}, hindsight.schedule);
    }
    free(hindsight.schedule);
    for (enum policy_id id = NEVER; id < BEST; id++) {
        if (id == TUNED)
            continue;
        struct outcome outcome = play_policy(evaluation, id, job, timelines);
        outcome_add(&evaluation->outcomes[id], outcome);
        if (!hindsight.exact && id != WEIGHTS && outcome.lost < hindsight.best.lost) {
            hindsight.best = outcome;
            if (timelines)
                memcpy(best, timelines + id * job->steps, job->steps * sizeof *best);
        }
    }
    outcome_add(&evaluation->outcomes[BEST], hindsight.best);
    evaluation->inexact |= !hindsight.exact;
    evaluation->ideal_time += job_balanced_time(job) + (double)job->steps * job->step_overhead;
    evaluation->options.seed++;
}

/* json_real makes NULL of what is not finite, and "o?" makes null of that. */
static json_t *describe_policy(const struct evaluation *self, enum policy_id id)
{
    double none = ROUNDING * self->ideal_time;
    double lost = self->outcomes[id].lost, least = self->outcomes[BEST].lost;
    double ratio = least > none ? lost / least : lost > none ? INFINITY : 1;
    json_t *policy =
        json_pack("{s:o?, s:f, s:f, s:I}", "ratio", json_real(ratio), "lost_time", lost, "run_time",
                  self->ideal_time + lost, "remaps", (json_int_t)self->outcomes[id].remaps);
    if (id == TUNED) {
        char name[RULE_NAME_SIZE];
        rule_name(&self->tuned, name);
        json_object_update_new(policy, json_pack("{s:s, s:I, s:o?}", "rule", name, "interval",
                                                 (json_int_t)self->tuned.interval, "threshold",
                                                 json_real(self->tuned.ratio)));
    }
    return policy;
}

json_t *evaluation_finish(struct evaluation *evaluation, const char *workload, double step_seconds)
{
    json_t *scores = json_object();
    for (enum policy_id id = NEVER; id < POLICIES; id++) {
        json_object_set_new(scores, policies[id].key, describe_policy(evaluation, id));
        qlearn_destroy(evaluation->profiles[id].table);
    }
    double cost = evaluation->remap_cost, least = evaluation->outcomes[BEST].lost;
    return json_pack("{s:s, s:f, s:o?, s:o?, s:b, s:o}", "workload", workload, "remap_cost", cost,
                     "remap_steps", json_real(cost / step_seconds), "best_lost_share",
                     json_real(least / (evaluation->ideal_time + least)), "exact",
                     !evaluation->inexact, "policies", scores);
}
