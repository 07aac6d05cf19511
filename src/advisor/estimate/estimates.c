/* Feeds each report and remap to the estimators. */
#include "advisor/estimate/estimates.h"

#include <stddef.h>

#include "advisor/memory.h"
#include "advisor/tuning.h"

/* Suspected where no loads show it: at first, and once two remaps have shown the trend. */
static const double FIRST_UNSEEN_IMBALANCE = 0.25;
static const double LATER_UNSEEN_IMBALANCE = 0.05;

static const double MOST_DECLINE = 0.003; /* per step, until this run has measured it */
static const double BASELINE_ERROR = 2;   /* times the noise */
static const double MOST_EARLY = 0.75;    /* of the margin */
static const double MOST_GROWTH_SHARE = 0.95;

struct estimates estimates_start(double *memory, enum advisor_unit unit, double guessed_cost)
{
    double found[FINDINGS];
    memory_recall(memory, found);
    return (struct estimates){
        .memory = memory,
        .sampler.unit = unit,
        .slowdown = {.growth_share = lesser(found[FOUND_GROWTH_SHARE], 1),
                     .decline = lesser(found[FOUND_DECLINE], MOST_DECLINE)},
        .cost = {.remembered = found[FOUND_REMAP_COST], .guess = lesser(guessed_cost, HUGE_AMOUNT)},
        .loads_miss = found[FOUND_LOADS_MISS] > 0,
        .delay = found[FOUND_DELAY],
        .usual = {.recalled_cycles = lesser(found[FOUND_CYCLES], CYCLES_RECALLED),
                  .recalled_margin = found[FOUND_MARGIN],
                  .margin = found[FOUND_MARGIN],
                  .residual = found[FOUND_RESIDUAL],
                  .slope = found[FOUND_SLOPE],
                  .partial = lesser(found[FOUND_PARTIAL], 1)},
    };
}

static void record_findings(struct estimates *estimates)
{
    if (!estimates->findings)
        estimates->findings = memory_claim_findings(estimates->memory);
    double *found = estimates->memory + estimates->findings;
    const struct usual_cycle *usual = &estimates->usual;
    found[FOUND_CYCLES] = usual->cycles + usual->recalled_cycles;
    found[FOUND_REMAP_COST] = estimates->first_cost;
    found[FOUND_MARGIN] = usual->margin;
    found[FOUND_RESIDUAL] = usual->residual;
    found[FOUND_SLOPE] = usual->slope;
    found[FOUND_PARTIAL] = usual_remaps_are_partial(usual) ? usual->partial : 0;
    found[FOUND_GROWTH_SHARE] = estimates->slowdown.growth_share;
    found[FOUND_LOADS_MISS] = estimates->hidden_gain > estimates->visible_gain;
    found[FOUND_DECLINE] = estimates->slowdown.decline;
    found[FOUND_DELAY] = estimates->delay;
}

double estimates_cost(const struct estimates *estimates)
{
    double step = estimates->sampler.typical_step;
    return cost_of_moving(&estimates->cost, step) + estimates->cost.planning / step;
}

static struct expected_loss expected_at(const struct estimates *estimates, double cost)
{
    return expected_loss(&estimates->usual, estimates->memory, &estimates->cycle,
                         estimates->remaps > 0, estimates->has_loads,
                         cost * cost_fixed_share(estimates->memory));
}

void estimates_quote(struct estimates *estimates, double seconds)
{
    if (estimates->cost.guess > 0 && estimates->cost.guess <= seconds)
        return;
    estimates->cost.guess = positive(seconds);
    estimates->expected = expected_at(estimates, estimates_cost(estimates));
}

double estimates_slope(const struct estimates *estimates)
{
    const struct usual_cycle *usual = &estimates->usual;
    return greater(usual_is_known(usual) ? usual->slope : cycle_slope(&estimates->cycle), 0);
}

struct expected_loss estimates_break_even(const struct estimates *estimates, double cost,
                                          double steps_to_next)
{
    struct expected_loss point =
        cost == estimates_cost(estimates) ? estimates->expected : expected_at(estimates, cost);

    /* An imbalance that will have lost a remap's cost by the next chance is always worth one. */
    point.margin = lesser(point.margin / usual_efficacy(&estimates->usual, estimates->memory),
                          cost / steps_to_next);

    /* Advice that is followed late has to come early. */
    point.margin -=
        lesser(estimates_slope(estimates) * estimates->delay, MOST_EARLY * point.margin);
    return point;
}

static double removable_share(const struct estimates *estimates)
{
    return 1 - MOST_GROWTH_SHARE * estimates->slowdown.growth_share;
}

double estimates_coming(const struct estimates *estimates, const struct advisor_chance *chance)
{
    double hidden = estimates->has_loads * removable_share(estimates) * estimates->slowdown.rise;
    return positive(sample_imbalance(chance->max, chance->mean) + hidden);
}

bool estimates_is_blind(const struct estimates *estimates)
{
    return !estimates->has_loads || (estimates->loads_miss && estimates->remaps == 0);
}

double estimates_drop(const struct estimates *estimates)
{
    double by_loads = estimates->previous.smoothed - estimates->cycle.smoothed;
    return estimates->has_loads ? greater(by_loads, estimates->slowdown.drop)
                                : estimates->slowdown.drop;
}

static double unseen_imbalance(const struct estimates *estimates)
{
    if (!estimates_is_blind(estimates))
        return 0;
    return estimates->remaps < 2 ? FIRST_UNSEEN_IMBALANCE : LATER_UNSEEN_IMBALANCE;
}

struct sample estimates_read(struct estimates *estimates, const struct advisor_report *report)
{
    struct sample sample = sample_read(&estimates->sampler, report);
    double rise = slowdown_observe(&estimates->slowdown, &sample, report->has_loads);
    double removable = removable_share(estimates);
    estimates->has_loads = report->has_loads;
    sample.suspected = greater(sample.imbalance + rise + estimates->slowdown.present.leftover,
                               unseen_imbalance(estimates));
    sample.of_loads = sample.imbalance;
    sample.imbalance += removable * rise;
    if (!sample.timed)
        sample.waiting = lesser(sample.time, sample.waiting + removable * estimates->slowdown.rise *
                                                                  estimates->sampler.typical_step *
                                                                  sample.length);
    return sample;
}

static void judge_remap(struct estimates *estimates)
{
    const struct cycle *before = &estimates->previous, *after = &estimates->cycle;
    if (estimates->remaps == 0 || !estimates->has_loads)
        return;
    double progress = before->lowest - after->fresh, rise = before->latest - before->lowest;
    usual_judge_remap(&estimates->usual, before, after);
    estimates->made_progress = progress > 2 * rise && progress > 0.1 * before->latest &&
                               after->fresh > 0.35 * before->latest;
}

void estimates_observe(struct estimates *estimates, const struct sample *sample)
{
    struct cycle *cycle = &estimates->cycle;
    struct expected_loss *expected = &estimates->expected;
    cycle_observe(cycle, sample, expected->residual + SPIKE_CUTOFF * expected->margin);
    if (!estimates->has_loads) /* it corrects the baseline, which only noise can have put off */
        cycle->early = lesser(cycle->early, BASELINE_ERROR * estimates->slowdown.noise);
    if (cycle->reports == 2)
        judge_remap(estimates);
    *expected = expected_at(estimates, estimates_cost(estimates));
    cycle->streak = expected_excess(expected, cycle->latest) > 0 ? cycle->streak + 1 : 0;
}

/* `expected` is NULL for a cycle that the run's end cut short. */
static void end_cycle(struct estimates *estimates, const struct expected_loss *expected)
{
    if (estimates->remaps == 0 || estimates->cycle.reports == 0)
        return;
    if (estimates->has_loads)
        usual_judge_efficacy(&estimates->usual, estimates->memory, &estimates->previous,
                             &estimates->cycle);
    usual_add_cycle(&estimates->usual, estimates->memory, &estimates->cycle, expected,
                    estimates_cost(estimates) * cost_fixed_share(estimates->memory));
    estimates->hidden_gain += estimates->slowdown.drop - 3 * estimates->slowdown.noise;
    estimates->visible_gain +=
        greater(estimates->previous.smoothed - estimates->cycle.trough, 0) / 2;
    record_findings(estimates);
}

void estimates_remapped(struct estimates *estimates, double seconds, double planning)
{
    struct cycle *cycle = &estimates->cycle;
    double step = estimates->sampler.typical_step;
    cost_measure(&estimates->cost, estimates->memory, seconds, planning,
                 estimates->has_loads ? cycle->latest : 0);

    /* The next run needs the cost in its early steps, which may be far shorter than its last. */
    if (estimates->remaps == 0)
        estimates->first_step = step;
    if (estimates->remaps < 3)
        estimates->first_cost = estimates_cost(estimates) * step / estimates->first_step;

    if (cycle->reports == 1)
        judge_remap(estimates);
    end_cycle(estimates, &estimates->expected);
    slowdown_remapped(&estimates->slowdown,
                      estimates->slowdown.rise * cycle->length > estimates_cost(estimates) / 2);
    estimates->previous = *cycle;
    *cycle = (struct cycle){0};
    estimates->sampler.gathered = (struct sample){0};
    estimates->made_progress = false;
    estimates->remaps++;
}

void estimates_finish(struct estimates *estimates)
{
    end_cycle(estimates, NULL);
}
