/* The policies that are compared, and their scores. */
#include "sim/score/evaluation.h"

#include <math.h>
#include <string.h>

#include "sim/memory.h"

static const double ROUNDING = 1e-9; /* a loss below this share of the run is none */

const struct policy_name policy_names[POLICIES] = {
    [NEVER] = {"never", "never remap"},
    [PERIODIC] = {"periodic", "every 50 steps"},
    [THRESHOLD] = {"threshold", "threshold 1.1 every 10 steps"},
    [MENON] = {"menon", "Menon's rule"},
    [STOP_AT_RISE] = {"sar", "Stop-At-Rise"},
    [TUNED] = {"tuned", "threshold tuned in hindsight"},
    [FROZEN] = {"frozen", "qremap, learning off"},
    [COLD] = {"cold", "qremap, new profile"},
    [WARM] = {"warm", "qremap, trained profile"},
    [WEIGHTS] = {"weights", "qremap, trained, with weights"},
    [BEST] = {"best", "best schedule without weights"},
};

static const struct remap_rule RULES[] = {
    [NEVER] = {.kind = RULE_NEVER},
    [PERIODIC] = {.kind = RULE_EVERY, .interval = 50},
    [THRESHOLD] = {.kind = RULE_THRESHOLD, .interval = 10, .ratio = 1.1},
    [MENON] = {.kind = RULE_MENON},
    [STOP_AT_RISE] = {.kind = RULE_SAR},
};

struct evaluation *evaluation_create(double remap_cost, struct evaluation_options options)
{
    struct evaluation *self = memory_array(1, sizeof *self);
    self->remap_cost = remap_cost;
    self->options = options;
    self->exact = true;
    for (enum policy_id id = FROZEN; id < BEST; id++)
        self->profiles[id] = advised_new_profile();
    return self;
}

void evaluation_destroy(struct evaluation *evaluation)
{
    for (enum policy_id id = NEVER; id < POLICIES; id++) {
        free(evaluation->timelines[id]);
        qlearn_destroy(evaluation->profiles[id].table);
    }
    free(evaluation);
}

void evaluation_keep_timelines(struct evaluation *evaluation, size_t steps)
{
    for (enum policy_id id = NEVER; id < POLICIES; id++)
        evaluation->timelines[id] = memory_array(steps, sizeof(struct step_record));
}

static struct outcome play(struct evaluation *self, enum policy_id id, const struct run *run)
{
    if (!policy_is_advised(id))
        return policy_play_rule(id == TUNED ? self->tuned : RULES[id], run, self->remap_cost,
                                self->timelines[id]);
    struct advised_options options = {.reporting = self->options.reporting,
                                      .coupling = self->options.coupling,
                                      .basic_calls = self->options.basic_calls,
                                      .weights = id == WEIGHTS,
                                      .frozen = id == FROZEN,
                                      .remap_cost = self->options.no_guess ? 0 : self->remap_cost,
                                      .seed = self->options.seed};
    struct advised advised = advised_open(&self->profiles[id], options, run);
    struct outcome outcome =
        policy_play(&advised.policy, run, self->remap_cost, self->timelines[id]);
    advised_close(&advised);
    if (id == COLD) {
        qlearn_destroy(self->profiles[id].table);
        self->profiles[id] = advised_new_profile();
    }
    return outcome;
}

void evaluation_train(struct evaluation *evaluation, const struct run *run)
{
    for (enum policy_id id = FROZEN; id < BEST; id++)
        if (id != COLD)
            play(evaluation, id, run);
    evaluation->options.seed++;
}

/* One setting has to serve all the scored runs. */
static void tune(struct evaluation *self, const struct hindsight *hindsight, const struct run *run)
{
    size_t best = 0;
    for (size_t i = 0; i < HINDSIGHT_SETTINGS; i++) {
        outcome_add(&self->settings[i], hindsight->settings[i]);
        if (self->settings[i].lost <= self->settings[best].lost)
            best = i;
    }
    self->tuned = hindsight_setting(best);
    self->outcomes[TUNED] = self->settings[best];
    if (self->timelines[TUNED])
        play(self, TUNED, run);
}

static struct hindsight search(struct evaluation *self, const struct run *run,
                               struct progress *progress)
{
    struct hindsight hindsight;
    bool *schedule = memory_array(run->steps, sizeof *schedule);
    hindsight_search(run, self->remap_cost, hindsight_width(run), &hindsight, schedule, progress);
    if (self->timelines[BEST])
        policy_play_schedule(schedule, run, self->remap_cost, self->timelines[BEST]);
    free(schedule);
    return hindsight;
}

void evaluation_score(struct evaluation *evaluation, const struct run *run,
                      struct progress *progress)
{
    struct step_record **timelines = evaluation->timelines;
    struct hindsight hindsight = search(evaluation, run, progress);
    tune(evaluation, &hindsight, run);
    for (enum policy_id id = NEVER; id < BEST; id++) {
        if (id == TUNED)
            continue;
        struct outcome outcome = play(evaluation, id, run);
        outcome_add(&evaluation->outcomes[id], outcome);
        if (!hindsight.exact && id != WEIGHTS && outcome.lost < hindsight.best.lost) {
            hindsight.best = outcome;
            if (timelines[BEST])
                memcpy(timelines[BEST], timelines[id], run->steps * sizeof **timelines);
        }
    }
    outcome_add(&evaluation->outcomes[BEST], hindsight.best);
    evaluation->exact &= hindsight.exact;
    evaluation->ideal_time += run_total(run, run->balanced) + run_total(run, run->overhead);
    evaluation->options.seed++;
}

double evaluation_ratio(const struct evaluation *evaluation, enum policy_id id)
{
    double none = ROUNDING * evaluation->ideal_time;
    double lost = evaluation->outcomes[id].lost;
    double least = evaluation->outcomes[BEST].lost;
    return least > none ? lost / least : lost > none ? INFINITY : 1;
}
