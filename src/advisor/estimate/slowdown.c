/* Follows the time that loads do not explain, and sees how far each remap brings it down. */
#include "advisor/estimate/slowdown.h"

static const double NOISE_REPORTS = 64;
static const double LEAST_NOISE = 1e-3;
static const double SIGNIFICANT = 3;       /* times the noise */
static const double WINDOW = 0.125;        /* of the level, as a share of the cycle */
static const double EVIDENCE_WEIGHT = 0.3; /* of one remap, in the growth share */
static const double DECLINE_KEPT = 0.8;    /* at each remap */
static const double DECLINE_PRIOR = 50;    /* steps without one */
static const double LARGEST_RISE = 1e6;

static void follow_noise(struct slowdown *slowdown, double change)
{
    slowdown->reports = lesser(slowdown->reports + 1, NOISE_REPORTS);
    if (slowdown->reports > SIGNIFICANT) /* output steps are no noise */
        change = lesser(change, SIGNIFICANT * slowdown->noise + LEAST_NOISE);
    slowdown->noise += (change - slowdown->noise) / slowdown->reports;
}

static void follow_level(struct unexplained_time *time, const struct sample *sample)
{
    bool settling = time->values.count < 3;
    recent_add(&time->values, sample->unexplained);
    double median = recent_median(&time->values);
    time->steps += sample->steps;
    if (settling)
        time->baseline = time->level = time->lowest = median;
    time->level += (median - time->level) * lesser(sample->steps / (WINDOW * time->steps), 1);
    time->lowest = lesser(time->lowest, time->level);
}

/* By the cycle's lowest level, since a remap may act late or aim ahead. */
static void judge_remap(struct slowdown *slowdown, double imbalance_per_unit)
{
    const struct unexplained_time *before = &slowdown->previous;
    double drop = before->level - slowdown->present.lowest, rise = before->level - before->lowest;
    slowdown->drop = drop * imbalance_per_unit;
    if (slowdown->remap_is_evidence && rise > 0)
        slowdown->growth_share = clamp((1 - EVIDENCE_WEIGHT) * slowdown->share_before +
                                           EVIDENCE_WEIGHT * clamp(1 - drop / rise, -2, 2),
                                       0, 1);
}

double slowdown_observe(struct slowdown *slowdown, const struct sample *sample, bool has_loads)
{
    struct unexplained_time *time = &slowdown->present;
    double per_unit = sample->imbalance_per_unit;
    if (isnan(sample->unexplained))
        return 0;
    if (time->values.count > 0)
        follow_noise(slowdown,
                     lesser(fabs(sample->unexplained - time->values.values[0]) * per_unit, 1));
    double decline =
        greater(slowdown->decline, 0) * time->steps / (slowdown->decline_steps + DECLINE_PRIOR);
    follow_level(time, sample);
    if (slowdown->remaps > 0 && time->values.count == 3)
        judge_remap(slowdown, per_unit);
    slowdown->rise = clamp((time->level - time->lowest + decline) * per_unit -
                               SIGNIFICANT * slowdown->noise * has_loads,
                           0, LARGEST_RISE);
    if (has_loads)
        return slowdown->rise;
    return clamp((sample->unexplained - time->baseline + decline) * per_unit, -1, LARGEST_RISE);
}

void slowdown_remapped(struct slowdown *slowdown, bool mattered)
{
    /* The run's first mapping was no remap's doing, so its baseline shows no trend. */
    if (slowdown->remaps > 1) {
        slowdown->decline = DECLINE_KEPT * slowdown->decline + slowdown->previous.baseline -
                            slowdown->present.baseline;
        slowdown->decline_steps = DECLINE_KEPT * slowdown->decline_steps + slowdown->previous.steps;
    }
    slowdown->remaps++;
    slowdown->remap_is_evidence = mattered;
    slowdown->share_before = slowdown->growth_share;
    slowdown->previous = slowdown->present;
    slowdown->present = (struct unexplained_time){0};
    slowdown->drop = 0;
}
