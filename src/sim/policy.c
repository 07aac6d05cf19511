/* Plays runs under the published rules and under the advisor. */
#include "sim/policy.h"

#include "sim/memory.h"

struct outcome policy_play(struct policy *policy, const struct run *run, double price,
                           bool *schedule)
{
    struct outcome outcome = {0};
    for (struct step step = {.run = run}; step.index < run->steps; step.index++) {
        step.busy = run->busy(run, step.mapping, step.index);
        outcome.lost += run_waiting(run, step.index, step.busy);
        bool remap = policy->wants_remap(policy, &step) && run_can_remap_after(run, step.index);
        if (schedule)
            schedule[step.index] = remap;
        if (remap) {
            double cost = run_remap_cost(run, price, step.busy);
            policy->remapped(policy, cost);
            outcome.lost += cost;
            outcome.remaps++;
            step.mapping = step.index + 1;
        }
    }
    return outcome;
}

static bool over_threshold(struct policy *policy, const struct step *step)
{
    struct setting setting = ((struct rule *)policy)->setting;
    return (step->index + 1) % setting.interval == 0 &&
           load_imbalance(step->busy) >= setting.threshold;
}

static bool waited_a_remap(struct policy *policy, const struct step *step)
{
    struct rule *rule = (struct rule *)policy;
    rule->waited += step->busy.max - step->busy.mean;
    return rule->waited >= rule->remap_cost;
}

/* Whether this step raised the cycle's lost time per step, its remap included. */
static bool average_rose(struct policy *policy, const struct step *step)
{
    struct rule *rule = (struct rule *)policy;
    double waiting = step->busy.max - step->busy.mean;
    rule->waited += waiting;
    return (double)(step->index + 1 - step->mapping) * waiting >= rule->waited + rule->remap_cost;
}

static void rule_remapped(struct policy *policy, double cost)
{
    struct rule *rule = (struct rule *)policy;
    rule->remap_cost = cost;
    rule->waited = 0;
}

struct rule rule_threshold(struct setting setting)
{
    return (struct rule){.policy = {over_threshold, rule_remapped}, .setting = setting};
}

struct rule rule_menon(double price)
{
    return (struct rule){.policy = {waited_a_remap, rule_remapped}, .remap_cost = price};
}

struct rule rule_stop_at_rise(double price)
{
    return (struct rule){.policy = {average_rose, rule_remapped}, .remap_cost = price};
}

struct advised {
    struct policy policy;
    struct advisor_job *job;
    enum reporting reporting;
};

struct advisor_profile policy_new_profile(void)
{
    return (struct advisor_profile){.table = memory_check(qlearn_create(&advisor_params))};
}

struct advisor_report step_report(const struct step *step, enum reporting reporting)
{
    const struct run *run = step->run;
    struct advisor_report report = {.time = step->busy.max + run->overhead[step->index]};
    if (reporting != REPORT_TIME) {
        struct load load =
            reporting == REPORT_WORK ? run->work(run, step->mapping, step->index) : step->busy;
        report.has_loads = true;
        report.max = load.max;
        report.mean = load.mean;
    }
    return report;
}

static bool ask_advisor(struct policy *policy, const struct step *step)
{
    struct advised *advised = (struct advised *)policy;
    struct advisor_report report = step_report(step, advised->reporting);
    return advisor_step(advised->job, &report).remap;
}

static void tell_advisor(struct policy *policy, double cost)
{
    advisor_remapped(((struct advised *)policy)->job, cost);
}

struct outcome policy_play_advisor(struct advisor_profile *profile, struct advisor_options options,
                                   enum reporting reporting, const struct run *run, double price,
                                   bool *schedule)
{
    options.unit = reporting == REPORT_WORK ? ADVISOR_WORK : ADVISOR_SECONDS;
    struct advised advised = {.policy = {ask_advisor, tell_advisor},
                              .job = memory_check(advisor_job_create(profile, &options)),
                              .reporting = reporting};
    struct outcome outcome = policy_play(&advised.policy, run, price, schedule);
    advisor_job_destroy(advised.job);
    return outcome;
}
