/* Feeds each report and remap to the estimators. */
#include "advisor/estimate/estimates.h"

#include <stddef.h>

#include "advisor/memory.h"

struct estimates estimates_start(double *memory, enum advisor_unit unit, double guessed_cost)
{
    double found[FINDINGS];
    memory_recall(memory, found);

    return (struct estimates){
        .memory = memory,
        .sampler.unit = unit,
        .slowdown = {.noise.size = SLIGHT, .trend = lesser(found[FOUND_TREND], 1)},
        .noise.size = SLIGHT,
        .cost = {.remembered = found[FOUND_REMAP_COST],
                 .met = {{found[FOUND_MET]}, 1},
                 .guess = lesser(guessed_cost, HUGE_AMOUNT)},
        .usual = {.cycles = found[FOUND_CYCLES],
                  .margin = found[FOUND_MARGIN],
                  .residual = found[FOUND_RESIDUAL],
                  .power = found[FOUND_POWER],
                  .partial = lesser(found[FOUND_PARTIAL], 1)},
    };
}

static void record_findings(struct estimates *estimates)
{
    if (!estimates->findings)
        estimates->findings = memory_claim_findings(estimates->memory);
    double *found = estimates->findings;
    const struct usual_cycle *usual = &estimates->usual;
    found[FOUND_CYCLES] = usual->cycles;
    found[FOUND_REMAP_COST] = estimates->first_cost;
    found[FOUND_MET] = estimates->first_met;
    found[FOUND_MARGIN] = usual->margin;
    found[FOUND_RESIDUAL] = usual->residual;
    found[FOUND_POWER] = usual->power;
    found[FOUND_PARTIAL] = usual->partial;
    found[FOUND_TREND] = estimates->slowdown.trend;
}

double estimates_cost(const struct estimates *estimates)
{
    double step = estimates->sampler.typical_step;
    return cost_of_moving(&estimates->cost, step) + estimates->cost.planning / step;
}

double estimates_migration(const struct estimates *estimates, double imbalance)
{
    return cost_of_migration(&estimates->cost, estimates->memory, estimates->sampler.typical_step) *
           greater(imbalance - estimates->usual.residual, 0);
}

/*
 * Remapping less often saves only the fixed part of the cost. If the imbalance grows as age^p with
 * p > 1, waiting even makes the rest dearer for each step. This is the fixed cost at which
 * Stop-At-Rise would stop where that balances.
 */
double estimates_effective_cost(const struct estimates *estimates, double cost)
{
    double met = recent_median(&estimates->cost.met), usual = estimates_cost(estimates);
    double fixed = usual - estimates_migration(estimates, met);
    double slope = (usual - fixed) / positive(met - estimates->usual.residual);
    double power = clamp(estimates->usual.power, 1, OUTLIER);
    return positive(cost / usual * fixed /
                    (1 + slope * (power - 1 / power) / estimates->cycle.length));
}

struct expected_loss estimates_expected(const struct estimates *estimates, double cost)
{
    return expected_loss(&estimates->usual, &estimates->cycle, estimates->remaps > 0,
                         estimates->noise.size, estimates_effective_cost(estimates, cost));
}

struct sample estimates_read(struct estimates *estimates, const struct advisor_report *report)
{
    struct sample sample = sample_read(&estimates->sampler, report);
    sample.hidden =
        slowdown_observe(&estimates->slowdown, estimates->memory, &sample, report->has_loads);
    estimates->has_loads = report->has_loads;
    return sample;
}

void estimates_observe(struct estimates *estimates, const struct sample *sample)
{
    struct cycle *cycle = &estimates->cycle;
    struct expected_loss *expected = &estimates->expected;
    if (cycle->reports > 0)
        noise_add(&estimates->noise, cycle->latest - sample->imbalance);
    double cost = estimates_cost(estimates);
    cycle_observe(cycle, sample, cost);
    if (cycle->reports == 2 && estimates->remaps > 0 && estimates->has_loads)
        usual_judge_remap(&estimates->usual, &estimates->previous, cycle);
    *expected = estimates_expected(estimates, cost);
    cycle->streak = expected_excess(expected, cycle->latest) > 0 ? cycle->streak + 1 : 0;
}

void estimates_end_cycle(struct estimates *estimates)
{
    if (estimates->cycle.reports == 0)
        return;
    slowdown_end_cycle(&estimates->slowdown, estimates->memory, estimates->expected.margin);
    if (estimates->remaps == 0)
        return;
    usual_add_cycle(&estimates->usual, &estimates->cycle, estimates->noise.size,
                    estimates_effective_cost(estimates, estimates_cost(estimates)));
    record_findings(estimates);
}

void estimates_remapped(struct estimates *estimates, double seconds, double planning)
{
    struct cycle *cycle = &estimates->cycle;
    double step = estimates->sampler.typical_step;
    cost_measure(&estimates->cost, estimates->memory, seconds, planning,
                 estimates->has_loads ? cycle_coming(cycle) : 0, step);

    /* The next job needs the cost in its early steps, which may be far shorter than its last. */
    if (estimates->remaps == 0)
        estimates->first_step = step;
    if (estimates->remaps < 3) {
        estimates->first_cost = estimates_cost(estimates) * step / estimates->first_step;
        estimates->first_met = recent_median(&estimates->cost.met);
    }

    estimates_end_cycle(estimates);
    estimates->previous = *cycle;
    *cycle = (struct cycle){0};

    estimates->remaps++;
}
