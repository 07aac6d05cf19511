/* Compares the first mapping with the later ones, from one job to the next. */
#include "advisor/estimate/futility.h"

#include "advisor/memory.h"

double futility_tolerated(const double *memory)
{
    double found[FINDINGS];
    memory_recall(memory, found);
    double first = found[FOUND_FIRST_LOSS], later = found[FOUND_LATER_LOSS];
    if (memory[MEMORY_LOSS_UNMAPPED] > 0)
        first = lesser(first, memory[MEMORY_LOSS_UNMAPPED]);
    return memory[MEMORY_PATIENCE] > 0 && first < later ? lesser(later, 2 * first) : 0;
}

void futility_observe(struct futility *futility, const struct estimates *estimates, double length)
{
    double imbalance = estimates->cycle.credible, noise = NOISE_PEAK * estimates->noise.size;
    futility->time += length * estimates->sampler.typical_step;
    futility->loss += length * estimates->sampler.typical_step * imbalance;
    if (futility->tolerated == 0)
        return;

    /* Noise hardly tries the patience, since no remap could remove it. */
    double *patience = &estimates->memory[MEMORY_PATIENCE];
    *patience = greater(
        *patience - length * greater(estimates->cycle.smoothed - noise, SLIGHT * imbalance), 0);
    double excess = imbalance - futility->tolerated - estimates->noise.size / 2;
    futility->excess = greater(futility->excess + length * excess, 0);
    double cost = estimates_effective_cost(estimates, estimates_cost(estimates));
    futility->refuted = futility->excess > REFUTATION * lesser(cost, FIRST_DEADLINE) + noise;
    if (*patience == 0 || futility->refuted || !estimates->has_loads)
        futility->tolerated = 0;
}

/* A mapping that was getting worse when it was replaced would have gone on doing so. */
void futility_remapped(struct futility *futility, const struct estimates *estimates)
{
    const struct cycle *first = &estimates->previous;
    if (estimates->remaps == 1) {
        double mean = futility->loss / futility->time;
        double noise = estimates->noise.size, error = 2 * noise / sqrt((double)first->reports);
        double rise = greater(OUTLOOK * (first->smoothed - cycle_mean(first) - error),
                              (cycle_coming(first) - mean) / 2 - noise);
        *futility = (struct futility){.refuted = futility->refuted,
                                      .rising = rise > 0,
                                      .first_loss = mean + greater(rise, 0)};
    }
    futility->loss += estimates_cost(estimates) * estimates->sampler.typical_step;
}

void futility_finish(const struct futility *futility, const struct estimates *estimates,
                     bool advised)
{
    double *memory = estimates->memory;
    if (futility->time == 0 || !estimates->has_loads)
        return;
    double loss = positive(futility->loss / futility->time);
    if (estimates->remaps == 0 && 2 * estimates->cycle.steps >= memory[MEMORY_JOB_STEPS])
        memory[MEMORY_LOSS_UNMAPPED] = loss;
    if (!estimates->findings)
        return;

    /* A steady first mapping wins where noise cannot tell, and a rising one must win clearly. */
    double benefit =
        futility->rising ? -2 * CLEAR * loss : lesser(estimates->noise.size, CLEAR * loss) / 2;
    estimates->findings[FOUND_FIRST_LOSS] = futility->first_loss;
    estimates->findings[FOUND_LATER_LOSS] = advised ? loss + benefit : 0;
    double harm = (loss - futility->first_loss) * futility->time / estimates->sampler.typical_step;
    memory[MEMORY_PATIENCE] = positive(PATIENCE * greater(harm, estimates_cost(estimates)));
    if (futility->refuted)
        memory[MEMORY_PATIENCE] = memory[MEMORY_LOSS_UNMAPPED] = 0;
}
