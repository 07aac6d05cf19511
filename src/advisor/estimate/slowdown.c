/* Follows the time that loads do not explain, and sees how far each remap brings it down. */
#include "advisor/estimate/slowdown.h"

static const double NOISE_REPORTS = 64;
static const double NEARER_SCALE = 1.6; /* gives white noise its mean change again */
static const double LEAST_NOISE = 1e-3;
static const double SIGNIFICANT = 3;       /* times the noise */
static const double WINDOW = 0.125;        /* of the level, as a share of the cycle */
static const double EVIDENCE_WEIGHT = 0.3; /* of one remap, in the growth share */
static const double DECLINE_STEPS = 50;
static const double SLIGHT_IMBALANCE = 0.03;
static const double LARGEST_RISE = 1e6;

/* From the nearer of the two latest values, so that coming down from a spike is no change. */
static double change_of(const struct recent *recent, double value)
{
    double change = fabs(value - recent->values[0]);
    return recent->count < 2 ? change
                             : NEARER_SCALE * lesser(change, fabs(value - recent->values[1]));
}

static void follow_noise(struct slowdown *slowdown, double change)
{
    slowdown->reports = lesser(slowdown->reports + 1, NOISE_REPORTS);
    if (slowdown->reports > SIGNIFICANT) /* output steps are no noise */
        change = lesser(change, SIGNIFICANT * slowdown->noise + LEAST_NOISE);
    slowdown->noise += (change - slowdown->noise) / slowdown->reports;
}

static void follow_level(struct unexplained_time *time, const struct sample *sample, double noise)
{
    bool settling = time->values.count < 3;
    recent_add(&time->values, sample->unexplained);
    double median = recent_median(&time->values);
    time->steps += sample->steps;
    if (settling) {
        time->baseline = time->level = time->lowest = median;
        time->fresh_imbalance = sample->imbalance;
    }
    if ((median - time->level) * sample->imbalance_per_unit > 2 * SIGNIFICANT * noise + LEAST_NOISE)
        time->level = median;
    time->level += (median - time->level) * lesser(sample->steps / (WINDOW * time->steps), 1);
    /* Fixed overhead makes a unit of work look quicker while one rank has many. */
    if (sample->imbalance <= time->fresh_imbalance + SLIGHT_IMBALANCE)
        time->lowest = lesser(time->lowest, greater(time->level, median));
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

/* A first mapping that was soon replaced shows a bad start, and not a trend. */
static void follow_decline(struct slowdown *slowdown, double imbalance_per_unit)
{
    const struct unexplained_time *before = &slowdown->previous;
    if (slowdown->remaps == 1 && before->steps < DECLINE_STEPS)
        return;
    double decline = (before->baseline - slowdown->present.baseline) * imbalance_per_unit;
    double weight =
        before->steps / (DECLINE_STEPS + (slowdown->decline > 0 ? 2 : 1) * before->steps);
    slowdown->decline += weight * (clamp(decline, -1, 1) / before->steps - slowdown->decline);
}

/* A baseline far above the last, as when a rank slows just after a remap, may be imbalance too. */
static void check_baseline(struct slowdown *slowdown, double imbalance_per_unit)
{
    const struct unexplained_time *before = &slowdown->previous;
    double growth = (0.5 + slowdown->growth_share) * (before->level - before->lowest);
    double leftover =
        (slowdown->present.baseline - before->baseline - greater(growth, 0)) * imbalance_per_unit;
    bool stands_out = leftover > SLIGHT_IMBALANCE + 2 * SIGNIFICANT * slowdown->noise;
    slowdown->present.leftover =
        stands_out && before->leftover == 0 ? lesser(leftover, LARGEST_RISE) : 0;
}

double slowdown_observe(struct slowdown *slowdown, const struct sample *sample, bool has_loads)
{
    struct unexplained_time *time = &slowdown->present;
    double per_unit = sample->imbalance_per_unit;
    if (isnan(sample->unexplained))
        return 0;
    if (time->values.count > 0)
        follow_noise(slowdown, lesser(change_of(&time->values, sample->unexplained) * per_unit, 1));
    double decline = has_loads ? 0 : clamp(slowdown->decline * time->steps, 0, 1) / per_unit;
    bool was_settling = time->values.count < 3;
    follow_level(time, sample, slowdown->noise);
    if (was_settling && time->values.count == 3 && slowdown->previous.values.count == 3) {
        follow_decline(slowdown, per_unit);
        check_baseline(slowdown, per_unit);
    }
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
    slowdown->remaps++;
    slowdown->remap_is_evidence = mattered;
    slowdown->share_before = slowdown->growth_share;
    slowdown->previous = slowdown->present;
    slowdown->present = (struct unexplained_time){0};
    slowdown->drop = 0;
}
