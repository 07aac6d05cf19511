/* Plays runs under any policy, under the published rules, and by a fixed schedule. */
#include "sim/score/policy.h"

static size_t next_mapping(struct remap_policy *policy, const struct played_step *step)
{
    if (!policy->weights)
        return step->index + 1;
    step->run->remap_weighted(step->run, step->mapping, step->index, policy->weights(policy));
    return step->run->steps;
}

struct outcome policy_play(struct remap_policy *policy, const struct run *run, double remap_cost,
                           struct step_record *timeline)
{
    struct outcome outcome = {0};
    for (struct played_step step = {.run = run}; step.index < run->steps; step.index++) {
        step.busy = run->busy(run, step.mapping, step.index);
        struct step_record record = {.time = step_time(&step),
                                     .lost = run_waiting(run, step.index, step.busy),
                                     .remap = policy->wants_remap(policy, &step) &&
                                              run_can_remap_after(run, step.index)};
        if (record.remap) {
            double cost = run_remap_cost(run, remap_cost, step.busy);
            record.lost += cost;
            step.mapping = next_mapping(policy, &step);
            if (policy->remapped)
                policy->remapped(policy, cost);
        }
        outcome_add(&outcome, (struct outcome){record.lost, record.remap});
        if (timeline)
            timeline[step.index] = record;
    }
    return outcome;
}

struct rule_policy {
    struct remap_policy policy;
    struct remap_rule rule;
    struct rule_progress progress;
    double latest_cost;
};

static bool ask_rule(struct remap_policy *policy, const struct played_step *step)
{
    struct rule_policy *self = (struct rule_policy *)policy;
    double loss = step->busy.max - step->busy.mean;
    rule_observe(&self->progress, 1, loss);
    return run_can_remap_after(step->run, step->index) &&
           rule_due(&self->rule, &self->progress, loss, load_imbalance(step->busy),
                    self->latest_cost);
}

static void tell_rule(struct remap_policy *policy, double cost)
{
    struct rule_policy *self = (struct rule_policy *)policy;
    self->latest_cost = cost;
    rule_restart_cycle(&self->progress);
}

struct outcome policy_play_rule(struct remap_rule rule, const struct run *run, double remap_cost,
                                struct step_record *timeline)
{
    struct rule_policy self = {.policy = {.wants_remap = ask_rule, .remapped = tell_rule},
                               .rule = rule,
                               .latest_cost = remap_cost};
    return policy_play(&self.policy, run, remap_cost, timeline);
}

struct schedule_policy {
    struct remap_policy policy;
    const bool *schedule;
};

static bool ask_schedule(struct remap_policy *policy, const struct played_step *step)
{
    return ((struct schedule_policy *)policy)->schedule[step->index];
}

struct outcome policy_play_schedule(const bool *schedule, const struct run *run, double remap_cost,
                                    struct step_record *timeline)
{
    struct schedule_policy self = {{.wants_remap = ask_schedule}, schedule};
    return policy_play(&self.policy, run, remap_cost, timeline);
}
