/*
 * Steps also grow longer because the work does. Without loads that trend is taken off. Beside
 * loads, a rise counts where it stands out of the noise, and as far as remaps have undone such
 * rises.
 */
#include "advisor/estimate/slowdown.h"

#include "advisor/memory.h"

/* The baseline is the least of the first three values, and follows a level that falls below it. */
static void follow_level(struct slowdown *slowdown, const struct sample *sample, double trend)
{
    struct unexplained_time *time = &slowdown->present;
    const struct unexplained_time *before = &slowdown->previous;
    double value = sample->unexplained;
    if (time->values.count > 0)
        noise_add(&slowdown->noise, time->values.values[0] - value);
    if (time->values.count < 3)
        time->baseline = time->values.count > 0 ? lesser(time->baseline, value) : value;
    recent_add(&time->values, value);
    time->steps += sample->steps;
    double level = recent_median(&time->values), noise = slowdown->noise.size;
    time->baseline = lesser(time->baseline, level - trend * time->steps + HIDDEN_NOISE * noise);
    time->rise = level - time->baseline;
    if (before->steps > 0)
        slowdown->leftover = time->baseline - before->baseline -
                             greater(slowdown->trend * before->steps, 0) - NOISE_PEAK * noise;
}

double slowdown_observe(struct slowdown *slowdown, const double *memory,
                        const struct sample *sample, bool has_loads)
{
    const struct unexplained_time *time = &slowdown->present;
    if (isnan(sample->unexplained))
        return 0;
    double overhead = clamp(sample->unexplained, 0, OUTLIER * slowdown->overhead + SLIGHT);
    slowdown->overhead += (overhead - slowdown->overhead) / SPAN;

    /* A timer that exceeds its step is wrong, and the step has had its usual overhead. */
    if (sample->timed && sample->unexplained < 0)
        return -lesser(slowdown->overhead, sample->imbalance);
    follow_level(slowdown, sample, has_loads ? 0 : slowdown->trend);
    if (!has_loads)
        return expm1(clamp(sample->unexplained - time->baseline - slowdown->trend * time->steps, -1,
                           OUTLIER));

    double belief = clamp(memory_slope(memory, MEMORY_HIDDEN, 1, HIDDEN_PRIOR), 1 / OUTLIER, 1);
    double rise = clamp(time->rise - HIDDEN_NOISE * slowdown->noise.size, 0, OUTLIER);
    return belief * (sample->timed ? rise : expm1(rise) * (1 + sample->imbalance));
}

void slowdown_end_cycle(struct slowdown *slowdown, double *memory, double least_rise)
{
    const struct unexplained_time *before = &slowdown->previous, *after = &slowdown->present;
    if (before->values.count == 3 && after->values.count > 0) {
        double change = after->baseline - before->baseline;
        double weight = clamp(before->rise / positive(least_rise), 0, 1);
        double undone = 1 - clamp(change / positive(before->rise), -2, 2);
        memory_regress(memory, MEMORY_HIDDEN, weight, weight * undone);
        slowdown->trend +=
            clamp(change - slowdown->trend * before->steps, -1, 1) / (before->steps + TREND_STEPS);
    }
    slowdown->previous = slowdown->present;
    slowdown->present = (struct unexplained_time){0};
    slowdown->leftover = 0;
}
