/* Averages that weigh each step by its length. */
#include "advisor/estimate/cycle.h"

void cycle_observe(struct cycle *cycle, const struct sample *sample, double cost)
{
    double imbalance = sample->imbalance, length = sample->length;
    double before = greater(cycle->latest, cycle->announced);
    cycle->credible = lesser(imbalance, before + cost / length);
    cycle->lasting = cycle->reports == 0 ? imbalance : lesser(imbalance, before);
    if (cycle->reports > 1) /* a report of many steps has already averaged a lone spike away */
        cycle->lasting += (cycle->credible - cycle->lasting) * (1 - 1 / sample->steps);
    cycle->reports++;
    cycle->steps += sample->steps;
    cycle->length += length;
    cycle->loss += cycle->lasting * length;
    cycle->latest = imbalance;
    cycle->announced = 0;
    cycle->smoothed +=
        (cycle->lasting - cycle->smoothed) * length / (length + SMOOTHING * cycle->length);
    cycle->trough = lesser(cycle->trough, cycle->smoothed);

    /* A first step often has set-up in it, which the second shows to be no imbalance. */
    if (cycle->reports <= 2) {
        cycle->fresh = cycle->smoothed = cycle->trough = cycle->lasting;
        cycle->loss = cycle->lasting * cycle->length;
    }
}
