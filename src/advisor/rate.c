/* The going rate: what the next cycle is expected to lose in a step, its remap included. */
#include "advisor/rate.h"

#include "advisor/memory.h"

/* Below 1, so that an imbalance that stays level is remapped in the end. */
static const double OPTIMISM = 0.83;

static const double CYCLES_AVERAGED = 25;
static const double CYCLES_RECALLED = 4;

/* The present cycle's weight against the past. */
static const double WEIGHT_AFTER_REMAP = 0.8;
static const double WEIGHT_AT_START = 0.05;
static const double LEAST_WEIGHT = 0.1;

static const double LARGEST_SURPRISE = 0.8;
static const double USUAL_PERSISTENCE = 0.35; /* leaves those weights as they are */
static const double PERSISTENCE_GAIN = 1.2;
static const double PERSISTENCE_DOUBT = 0.85; /* in squared surprises */

static const double FORECAST_KEPT = 0.99; /* kept at each remap */
static const double FORECAST_DOUBT = 12;  /* in remap costs, as is the next */
static const double LARGEST_FORECAST = 8;
static const double LARGEST_MISS = 4; /* a factor */

/* Where one cycle's surprise tends to repeat in the next, the present cycle counts for more. */
static double present_weight(const double *memory, bool remapped)
{
    double xy = recall(memory, MEMORY_PERSISTENCE_XY, -MEMORY_LIMIT);
    double xx = recall(memory, MEMORY_PERSISTENCE_XX, 0);
    double beyond_usual = (xy - USUAL_PERSISTENCE * xx) / (xx + PERSISTENCE_DOUBT);
    double weight = remapped ? WEIGHT_AFTER_REMAP : WEIGHT_AT_START;
    return clamp(weight + PERSISTENCE_GAIN * beyond_usual, LEAST_WEIGHT, 1);
}

/* How the profile's cycles have turned out beside their forecasts. */
static double correction(const double *memory)
{
    return (recall(memory, MEMORY_OUTCOME, 0) + FORECAST_DOUBT) /
           (recall(memory, MEMORY_FORECAST, 0) + FORECAST_DOUBT);
}

static double scale_of(const struct cycle *cycle, double floor, double price)
{
    return (OPTIMISM * fmax(cycle->loss - floor * cycle->steps, 0) + price) / cycle->steps;
}

struct rate rate_estimate(const struct history *history, const double *memory,
                          const struct cycle *cycle, bool remapped, double price)
{
    const struct cycle *past = &history->average;
    double floor = remapped ? fmin(past->fresh, cycle->loss / cycle->steps) : past->fresh;
    if (history->cycles > 0)
        floor = fmin(floor, past->loss / past->steps);

    /* The first mapping is no remap's doing, so only what has grown on it counts. */
    double present = scale_of(cycle, remapped ? floor : cycle->fresh, price);
    if (history->cycles == 0)
        return (struct rate){floor, present, 0};

    double usual = scale_of(past, floor, price);
    double surprise = log(present / usual);
    double scale = usual * exp(present_weight(memory, remapped) * surprise) * correction(memory);
    return (struct rate){floor, scale, clamp(surprise, -LARGEST_SURPRISE, LARGEST_SURPRISE)};
}

struct history history_recall(const double *memory, double balanced_step)
{
    double cycles = fmin(recall(memory, MEMORY_CYCLES, 0), CYCLES_RECALLED);
    return (struct history){
        .average = {.steps = recall(memory, MEMORY_CYCLE_STEPS, 1),
                    .loss = recall(memory, MEMORY_CYCLE_LOSS, -MEMORY_LIMIT) * balanced_step,
                    .fresh = recall(memory, MEMORY_FRESH_LOSS, -MEMORY_LIMIT) * balanced_step},
        .cycles = cycles < 1 ? 0 : cycles,
    };
}

void history_add(struct history *history, double *memory, double balanced_step,
                 const struct cycle *cycle)
{
    struct cycle *average = &history->average;
    history->cycles = fmin(history->cycles + 1, CYCLES_AVERAGED);
    average->steps += (cycle->steps - average->steps) / history->cycles;
    average->loss += (cycle->loss - average->loss) / history->cycles;
    average->fresh += (cycle->fresh - average->fresh) / history->cycles;

    memory[MEMORY_CYCLES] = history->cycles;
    memory[MEMORY_CYCLE_STEPS] = average->steps;
    memory[MEMORY_CYCLE_LOSS] = average->loss / balanced_step;
    memory[MEMORY_FRESH_LOSS] = average->fresh / balanced_step;
}

void history_judge_forecast(const struct history *history, double *memory,
                            const struct cycle *cycle, double price)
{
    const struct rate *forecast = &history->forecast;
    if (forecast->scale == 0)
        return;
    double expected = fmin(forecast->scale * cycle->steps / price, LARGEST_FORECAST);
    double ratio = ((cycle->loss + price) / cycle->steps - forecast->floor) / forecast->scale;
    accumulate(memory, MEMORY_FORECAST, FORECAST_KEPT, expected);
    accumulate(memory, MEMORY_OUTCOME, FORECAST_KEPT,
               expected * clamp(ratio, 1 / LARGEST_MISS, LARGEST_MISS));
}

void history_forecast(struct history *history, double *memory, const struct rate *rate)
{
    if (history->forecast.scale > 0) {
        double before = history->forecast.surprise;
        accumulate(memory, MEMORY_PERSISTENCE_XY, FORECAST_KEPT, before * rate->surprise);
        accumulate(memory, MEMORY_PERSISTENCE_XX, FORECAST_KEPT, before * before);
    }
    history->forecast = *rate;
}
