#include "forecast/drift.h"

enum { TOTAL_RANKS, TOTAL_LEVEL, TOTAL_SLOPE, TOTAL_BEND, TOTAL_LAST, TOTAL_COMING };
enum { GAIN_DRIFT, GAIN_PREVIOUS, GAIN_STANDING, GAINS };

/* Means over ranks of the products of a motion's parts, and of the previous cycle's drift. */
enum { DRIFT_SQUARED, BEND_SQUARED, JUMP_TIMES_DRIFT, PREVIOUS_SQUARED, PREVIOUS_TIMES_DRIFT };

static const double GREATEST_DRIFT = 1e3; /* keeps all sums finite */
static const double GREATEST_RISE = 0.3;  /* in one step; more counts once it has lasted */
static const double LEAST_DRIFT = 1e-3;   /* less says little about persistence */
static const double RETENTION = 0.9;      /* of what was learned, at each cycle */
static const double NO_TRUST = 0.3;       /* below this persistence, which chance alone can give */
static const double FULL_TRUST = 0.5;     /* at this or more */
static const double GREATEST_JUMP = 0.6;  /* as a share of the drift */
static const double FALLING_SHARE = 0.5;  /* extra work delays all ranks, and a lack only one */
static const double STANDING_SHARE = 0.5; /* of a rank's lasting excess, that it sheds */
static const double MOST_STANDING = 2;    /* in typical drifts */

/* 0 unless the divisor is positive and the result finite. */
static double ratio(double dividend, double divisor)
{
    double result = divisor > 0 ? dividend / divisor : 0;
    return isfinite(result) ? result : 0;
}

void drift_observe(struct drift_history *history, double load, uint64_t steps)
{
    if (steps == 0)
        return;
    double count = (double)steps;
    double step_load = is_amount(load) ? load / count : 0;
    double headroom = 1 + GREATEST_RISE * count;

    /* One slow step is no trend. Each report is capped by the one before, the first by the next. */
    double sum = count * step_load;
    if (history->reports > 0)
        sum = count * clamp(step_load, 0, headroom * history->last_load);
    if (history->reports == 1 && history->last_load > headroom * step_load)
        for (int k = 0; k < 3; k++)
            history->moments[k] *= headroom * step_load / history->last_load;

    double middle = history->steps + count / 2;
    history->moments[0] += sum;
    history->moments[1] += sum * middle;
    history->moments[2] += sum * (middle * middle + (count * count - 1) / 12);
    history->steps += count;
    history->reports++;
    history->last_load = step_load;
    history->has_coming_load = false;
}

void drift_expect(struct drift_history *history, double load)
{
    history->coming_load = is_amount(load) ? load : 0;
    history->has_coming_load = true;
}

void drift_clear_steps(struct drift_history *history)
{
    *history = (struct drift_history){.previous_slope = history->previous_slope,
                                      .usual_steps = history->usual_steps};
}

/* The next cycle: the geometric mean of this one and the usual, unless the usual is far off. */
static double expected_steps(const struct drift_history *history)
{
    if (history->steps == 0 || history->usual_steps == 0)
        return history->steps + history->usual_steps;
    return history->steps * sqrt(clamp(history->usual_steps / history->steps, 0.5, 4));
}

void drift_remapped(struct drift_history *history)
{
    *history = (struct drift_history){.previous_slope = history->slope,
                                      .usual_steps = expected_steps(history)};
}

/* The least-squares parabola through a cycle's loads. */
struct parabola {
    double level; /* its mean */
    double slope; /* in the middle, per step */
    double bend;  /* what the slope gains in a quarter of the cycle */
};

static struct parabola fit_parabola(const struct drift_history *history)
{
    const double *sums = history->moments;
    double n = history->steps;
    double variance = (n * n - 1) / 12;
    double linear = sums[1] - n / 2 * sums[0];
    double quadratic = sums[2] - n * sums[1] + (n * n / 4 - variance) * sums[0];
    return (struct parabola){.level = ratio(sums[0], n),
                             .slope = ratio(linear, n * variance),
                             .bend = ratio(7.5 * quadratic, variance * (n * n - 4))};
}

void drift_add_totals(const struct drift_history *history, double totals[DRIFT_TOTALS])
{
    struct parabola fit = fit_parabola(history);
    totals[TOTAL_RANKS] += 1;
    totals[TOTAL_LEVEL] += fit.level;
    totals[TOTAL_SLOPE] += fit.slope;
    totals[TOTAL_BEND] += fit.bend;
    totals[TOTAL_LAST] += history->last_load;
    totals[TOTAL_COMING] += history->has_coming_load ? history->coming_load : 0;
}

/* How a rank's load moves against the others', in mean loads and over half of the cycle. */
struct motion {
    double drift;
    double bend; /* the cycle's halves have drift - bend and drift + bend */
    double jump; /* the part of the drift that lies between the last step and the coming one */
};

static double in_mean_loads(double share, const double totals[DRIFT_TOTALS])
{
    return clamp(share * totals[TOTAL_RANKS], -GREATEST_DRIFT, GREATEST_DRIFT);
}

static struct motion measure_motion(const struct drift_history *history,
                                    const double totals[DRIFT_TOTALS])
{
    struct parabola fit = fit_parabola(history);
    double total = totals[TOTAL_LEVEL];
    double share = ratio(fit.level, total);

    /* What all ranks gain or lose in proportion leaves their shares as they are. */
    double slope = ratio(fit.slope - share * totals[TOTAL_SLOPE], total);
    double bend = ratio(fit.bend - share * totals[TOTAL_BEND], total);
    struct motion motion = {.drift = in_mean_loads(slope * history->steps / 2, totals),
                            .bend = in_mean_loads(bend * history->steps / 2, totals)};
    if (total > 0 && totals[TOTAL_COMING] > 0) {
        double coming = ratio(history->coming_load, totals[TOTAL_COMING]);
        double last = ratio(history->last_load, totals[TOTAL_LAST]);
        motion.drift = in_mean_loads(coming - share, totals);
        motion.jump = in_mean_loads(coming - last, totals);
    }
    /* Two reports cannot show that the halves agree. */
    if (history->reports < 3)
        motion.bend = motion.drift;
    return motion;
}

void drift_add_evidence(const struct drift_history *history, const double totals[DRIFT_TOTALS],
                        double evidence[DRIFT_EVIDENCE])
{
    struct motion now = measure_motion(history, totals);
    double part = ratio(1, totals[TOTAL_RANKS]);
    evidence[DRIFT_SQUARED] += part * now.drift * now.drift;
    evidence[BEND_SQUARED] += part * now.bend * now.bend;
    evidence[JUMP_TIMES_DRIFT] += part * now.jump * now.drift;
    if (history->reports + history->has_coming_load > 1) {
        double previous = history->previous_slope * history->steps / 2;
        evidence[PREVIOUS_SQUARED] += part * previous * previous;
        evidence[PREVIOUS_TIMES_DRIFT] += part * previous * now.drift;
    }
}

/* Regresses each cycle's drift on the one before. A violent cycle has no more say than another. */
static void learn_persistence(double memory[FORECAST_MEMORY], const double evidence[DRIFT_EVIDENCE])
{
    double most = 2 / (1 - RETENTION);
    double xy = clamp(memory[FORECAST_DRIFT_XY], -most, most);
    double xx = clamp(memory[FORECAST_DRIFT_XX], 0, most);
    if (evidence[PREVIOUS_SQUARED] > 0) {
        double size = evidence[PREVIOUS_SQUARED] / 2 + evidence[DRIFT_SQUARED] / 2;
        double scale = size + LEAST_DRIFT * LEAST_DRIFT;
        double kept = 1 - (1 - RETENTION) * clamp(ratio(size, scale), 0, 1);
        xy = kept * xy + clamp(ratio(evidence[PREVIOUS_TIMES_DRIFT], scale), -1, 1);
        xx = kept * xx + clamp(ratio(evidence[PREVIOUS_SQUARED], scale), 0, 2);
    }
    memory[FORECAST_DRIFT_XY] = xy;
    memory[FORECAST_DRIFT_XX] = xx;
}

static void learn(double memory[FORECAST_MEMORY], const double evidence[DRIFT_EVIDENCE],
                  double gains[GAINS])
{
    learn_persistence(memory, evidence);

    double drift = evidence[DRIFT_SQUARED];
    double bend = evidence[BEND_SQUARED];

    /* How this cycle's halves agree counts as one more cycle, and is all that a new profile has. */
    double agreement = clamp(ratio(drift - bend, drift + bend), 0, 1);
    double persistence = (memory[FORECAST_DRIFT_XY] + agreement) / (memory[FORECAST_DRIFT_XX] + 1);
    double trust = persistence < NO_TRUST ? 0 : fmin(persistence / FULL_TRUST, 1);

    /*
     * The balancer already sees the jump to the coming loads, which then hold for a while. With k
     * like jumps in a cycle it is 2 / (k + 1) of the drift. Below three, aiming gains little and
     * holds cycles at two where one would do better.
     */
    double jump = clamp(ratio(evidence[JUMP_TIMES_DRIFT], drift), 0, 1);
    gains[GAIN_DRIFT] = jump < GREATEST_JUMP ? trust * (1 - jump) : 0;

    /* White noise puts 4/15 as much variance into the drift as into the bend. */
    double noise_share = ratio(bend * 4 / 15, drift + LEAST_DRIFT * LEAST_DRIFT);
    gains[GAIN_PREVIOUS] = clamp(noise_share, 0, 0.5);
    gains[GAIN_STANDING] = MOST_STANDING * gains[GAIN_DRIFT] * sqrt(clamp(drift, 0, 1));
}

static double factor_of(struct drift_history *history, const double totals[DRIFT_TOTALS],
                        const double gains[GAINS])
{
    struct motion motion = measure_motion(history, totals);
    double slope = ratio(motion.drift, history->steps / 2);
    double blend = history->previous_slope != 0 ? gains[GAIN_PREVIOUS] : 0;
    history->slope = slope + blend * (history->previous_slope - slope);

    /* The balancer sees the last step, which is (n + 1) / 2 before the middle of the next n. */
    double lead = (expected_steps(history) + !(totals[TOTAL_COMING] > 0)) / 2;
    double rise = gains[GAIN_DRIFT] * history->slope * lead;

    /*
     * Work mostly arrives across a boundary, so whoever inherits that gets the whole rise however
     * little it holds. It is to start at 1 - rise of the mean, and weights give the inverse.
     */
    double start = 1 - (rise > 0 ? rise : FALLING_SHARE * rise);

    /*
     * What the rising ranks shed goes to all others. One that wrong weights keep heavy would become
     * heavier still, so it sheds too, though never much more than they do.
     */
    double level = in_mean_loads(ratio(fit_parabola(history).level, totals[TOTAL_LEVEL]), totals);
    double standing = STANDING_SHARE * (level - 1 - fabs(motion.drift));
    start -= clamp(standing, 0, gains[GAIN_STANDING]);
    return 1 / clamp(start, 1 / DRIFT_MAX_FACTOR, 1 / DRIFT_MIN_FACTOR);
}

void drift_aim(double memory[FORECAST_MEMORY], const double totals[DRIFT_TOTALS],
               const double evidence[DRIFT_EVIDENCE], struct drift_history *histories, size_t ranks,
               bool corrected, double *factors)
{
    double gains[GAINS];
    learn(memory, evidence, gains);
    if (corrected)
        gains[GAIN_STANDING] = 0;
    for (size_t rank = 0; rank < ranks; rank++)
        factors[rank] *= factor_of(&histories[rank], totals, gains);
}
