#include "forecast/forecast.h"

#include <math.h>

enum { DRIFT_XY, DRIFT_XX };
enum { TOTAL_RANKS, TOTAL_LEVEL, TOTAL_CHANGE };

const char *const forecast_memory_names[FORECAST_MEMORY] = {"drift_xy", "drift_xx"};

static const double greatest_load = 1e100;
static const double retention = 0.85; /* of the evidence, at each remap */
static const double prior_weight = 1e-4;

/* NaN gives `low`. */
static double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

static double usable(double load)
{
    return isfinite(load) ? clamp(load, 0, greatest_load) : 0;
}

void forecast_observe(struct forecast_history *history, double load, uint64_t steps)
{
    if (steps == 0)
        return;
    double count = (double)steps;
    double age = history->steps + count / 2;
    double weight = age * age;
    for (int k = 0; k < 3; k++) {
        history->weight[k] += weight * count;
        if (k < 2)
            history->moment[k] += weight * usable(load);
        weight *= age;
    }
    history->steps += count;
    history->has_coming = false;
}

void forecast_expect(struct forecast_history *history, double load)
{
    history->has_coming = true;
    history->coming = usable(load);
}

void forecast_remapped(struct forecast_history *history)
{
    *history = (struct forecast_history){.previous_drift = history->drift};
}

struct trend {
    double level;  /* now */
    double change; /* over half a cycle */
};

static struct trend fit_trend(const struct forecast_history *history)
{
    struct forecast_history seen = *history;
    if (seen.has_coming)
        forecast_observe(&seen, seen.coming, 1);
    if (seen.steps == 0)
        return (struct trend){0};
    double age = seen.weight[1] / seen.weight[0];
    double load = seen.moment[0] / seen.weight[0];
    double spread = seen.weight[2] / seen.weight[0] - age * age;
    double slope =
        spread > 1e-6 * age * age ? (seen.moment[1] / seen.weight[0] - age * load) / spread : 0;
    return (struct trend){fmax(load + slope * (seen.steps - age), 0), slope * seen.steps / 2};
}

/* The trend of the rank's load over the mean. */
static struct trend relative_trend(const struct forecast_history *history,
                                   const double totals[FORECAST_TOTALS])
{
    double mean = totals[TOTAL_LEVEL] / totals[TOTAL_RANKS];
    if (!(mean > 0))
        return (struct trend){.level = 1};
    struct trend own = fit_trend(history);
    double change = own.change - own.level / totals[TOTAL_LEVEL] * totals[TOTAL_CHANGE];
    return (struct trend){own.level / mean, clamp(change / mean, -4, 4)};
}

void forecast_add_totals(const struct forecast_history *history, double totals[FORECAST_TOTALS])
{
    struct trend own = fit_trend(history);
    totals[TOTAL_RANKS] += 1;
    totals[TOTAL_LEVEL] += own.level;
    totals[TOTAL_CHANGE] += own.change;
}

void forecast_add_evidence(const struct forecast_history *history,
                           const double totals[FORECAST_TOTALS], double evidence[FORECAST_EVIDENCE])
{
    if (history->has_taught)
        return;
    double before = history->previous_drift / totals[TOTAL_RANKS];
    evidence[DRIFT_XY] += before * relative_trend(history, totals).change;
    evidence[DRIFT_XX] += before * history->previous_drift;
}

void forecast_learn(double memory[FORECAST_MEMORY], const double evidence[FORECAST_EVIDENCE],
                    double gains[FORECAST_GAINS])
{
    if (evidence[DRIFT_XX] > 0)
        for (int i = 0; i < FORECAST_MEMORY; i++)
            memory[i] = clamp(retention * memory[i] + evidence[i], -1e6, 1e6);
    gains[0] = clamp(
        (memory[DRIFT_XY] + prior_weight / 2) / (fabs(memory[DRIFT_XX]) + prior_weight), 0, 1);
}

double forecast_factor(struct forecast_history *history, const double totals[FORECAST_TOTALS],
                       const double gains[FORECAST_GAINS])
{
    struct trend trend = relative_trend(history, totals);
    history->has_taught = true;
    history->drift = trend.change;
    double factor = 1 + gains[0] * trend.change / trend.level;
    return isfinite(factor) ? clamp(factor, FORECAST_MIN_FACTOR, FORECAST_MAX_FACTOR) : 1;
}

void forecast_factors(double memory[FORECAST_MEMORY], struct forecast_history *histories,
                      size_t ranks, double *factors)
{
    double totals[FORECAST_TOTALS] = {0};
    double evidence[FORECAST_EVIDENCE] = {0};
    double gains[FORECAST_GAINS];
    for (size_t rank = 0; rank < ranks; rank++)
        forecast_add_totals(&histories[rank], totals);
    for (size_t rank = 0; rank < ranks; rank++)
        forecast_add_evidence(&histories[rank], totals, evidence);
    forecast_learn(memory, evidence, gains);
    for (size_t rank = 0; rank < ranks; rank++)
        factors[rank] = forecast_factor(&histories[rank], totals, gains);
}
