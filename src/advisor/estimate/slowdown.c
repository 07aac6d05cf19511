/* Takes off the trend of the work itself, and believes the rest as far as remaps have undone it. */
#include "advisor/estimate/slowdown.h"

#include "advisor/memory.h"

double slowdown_observe(struct slowdown *slowdown, double *memory, const struct sample *sample,
                        bool has_loads)
{
    struct unexplained_time *time = &slowdown->present;
    if (isnan(sample->unexplained))
        return 0;
    /* A timer that exceeds its step is wrong, and the step has had its usual overhead. */
    slowdown->overhead += (clamp(sample->unexplained, 0, OUTLIER * slowdown->overhead + SLIGHT) -
                           slowdown->overhead) /
                          SPAN;
    if (sample->timed && sample->unexplained < 0)
        return -lesser(slowdown->overhead, sample->imbalance);

    if (time->values.count > 0)
        noise_add(&slowdown->noise, time->values.values[0] - sample->unexplained);
    bool settling = time->values.count < 3;
    recent_add(&time->values, sample->unexplained);
    double level = recent_median(&time->values), noise = HIDDEN_NOISE * slowdown->noise.size;
    time->steps += sample->steps;
    double trend = has_loads ? 0 : slowdown->trend * time->steps;
    if (settling || (!has_loads && level - trend + noise < time->baseline))
        time->baseline = settling ? level : level - trend + noise;
    time->rise = level - time->baseline;
    if (!has_loads)
        return expm1(clamp(sample->unexplained - time->baseline - trend, -1, OUTLIER));

    double belief = clamp(memory_slope(memory, MEMORY_HIDDEN, 1, HIDDEN_PRIOR), 1 / OUTLIER, 1);
    double rise = clamp(time->rise - noise, 0, OUTLIER);
    return belief * (sample->timed ? rise : expm1(rise) * (1 + sample->imbalance));
}

void slowdown_remapped(struct slowdown *slowdown, double *memory, double least_rise)
{
    const struct unexplained_time *before = &slowdown->previous, *after = &slowdown->present;
    if (before->values.count == 3 && after->values.count > 0) {
        double change = after->baseline - before->baseline;
        double weight = clamp(before->rise / positive(least_rise), 0, 1);
        memory_regress(memory, MEMORY_HIDDEN, weight,
                       weight * clamp(1 - change / positive(before->rise), -1, 3));
        slowdown->trend +=
            clamp(change - slowdown->trend * before->steps, -1, 1) / (before->steps + TREND_STEPS);
    }
    slowdown->previous = slowdown->present;
    slowdown->present = (struct unexplained_time){0};
}
