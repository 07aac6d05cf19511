/* Averages that weigh each step by its length. */
#include "advisor/estimate/cycle.h"

#include "advisor/tuning.h"

static const double LASTING_STREAK = 16;

void cycle_observe(struct cycle *cycle, const struct sample *sample, double ceiling)
{
    double imbalance = sample->imbalance, length = sample->length;
    ceiling = greater(ceiling, cycle->streak >= LASTING_STREAK ? cycle->latest : cycle->announced);
    double counted = lesser(imbalance, ceiling);
    cycle->reports++;
    cycle->steps += sample->steps;
    cycle->length += length;
    cycle->loss += counted * length;

    /* A first step often has set-up in it, which the second shows to be no imbalance. */
    if (cycle->reports == 1 || (cycle->reports == 2 && imbalance < cycle->fresh)) {
        cycle->fresh = cycle->early = cycle->next_early = cycle->smoothed = cycle->trough =
            cycle->latest = cycle->lowest = imbalance;
        cycle->loss = imbalance * cycle->length;
        return;
    }
    cycle->latest = imbalance;
    cycle->lowest = lesser(cycle->lowest, imbalance);
    cycle->smoothed += (counted - cycle->smoothed) * length / (length + SMOOTHING * cycle->length);
    cycle->trough = lesser(cycle->trough, cycle->smoothed);
    bool has_doubled = (cycle->reports & (cycle->reports - 1)) == 0;
    if (has_doubled) {
        cycle->early = cycle->next_early;
        cycle->next_early = cycle_mean(cycle);
    }
}
