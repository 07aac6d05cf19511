/* The going rate: what the next cycle is expected to lose in a step, its remap included. */
#include "advisor/rate.h"

#include "advisor/memory.h"

/* Below 1, so that an imbalance that stays level is remapped in the end. */
static const double OPTIMISM = 0.88;

static const double CYCLES_AVERAGED = 25;
static const double CYCLES_RECALLED = 4;

/* The present cycle's weight against the past, until the profile has learned better. */
static const double WEIGHT_AFTER_REMAP = 0.57;
static const double WEIGHT_AT_START = 0.1;
static const double LEAST_WEIGHT = 0.1;
static const double PERSISTENCE_GAIN = 0.65;
static const double PERSISTENCE_DOUBT = 0.45;
static const double PERSISTENCE_MEMORY = 0.99;
static const double LARGEST_SURPRISE = 4;
static const double POOL = 0;

/* Where one cycle's surprise tends to repeat in the next, the present cycle counts for more. */
static double present_weight(const double *memory, bool remapped)
{
    double persistence = recall(memory, MEMORY_PERSISTENCE_XY, -1e12) /
                         (recall(memory, MEMORY_PERSISTENCE_XX, 0) + PERSISTENCE_DOUBT);
    double prior = remapped ? WEIGHT_AFTER_REMAP : WEIGHT_AT_START;
    return clamp(prior + PERSISTENCE_GAIN * persistence, LEAST_WEIGHT, 1);
}

struct rate rate_estimate(const struct history *history, const double *memory,
                          const struct cycle *cycle, bool remapped, double price)
{
    const struct cycle *past = &history->average;
    double mean = cycle->loss / cycle->steps;
    double floor = remapped ? fmin(past->fresh, mean) : past->fresh;
    if (history->cycles > 0)
        floor = fmin(floor, past->loss / past->steps);

    double growth = fmax(mean - (remapped ? floor : cycle->fresh), 0);
    double present = OPTIMISM * growth + price / cycle->steps;
    if (history->cycles == 0)
        return (struct rate){floor + present, present, 0};

    double pool = POOL * cycle->steps / history->cycles;
    double usual =
        (OPTIMISM * (fmax(past->loss - floor * past->steps, 0) + pool * growth) + price) /
        (past->steps + pool);
    double surprise = log(present / usual);
    double scale = usual * exp(present_weight(memory, remapped) * surprise);
    return (struct rate){floor + scale, scale,
                         clamp(surprise, -LARGEST_SURPRISE, LARGEST_SURPRISE)};
}

struct history history_recall(const double *memory, double balanced_step)
{
    double cycles = fmin(recall(memory, MEMORY_CYCLES, 0), CYCLES_RECALLED);
    return (struct history){
        .average = {.steps = recall(memory, MEMORY_CYCLE_STEPS, 1),
                    .loss = recall(memory, MEMORY_CYCLE_LOSS, -1e12) * balanced_step,
                    .fresh = recall(memory, MEMORY_FRESH_LOSS, -1e12) * balanced_step},
        .cycles = cycles < 1 ? 0 : cycles,
    };
}

void history_add(struct history *history, double *memory, double balanced_step,
                 const struct cycle *cycle, double surprise)
{
    double before = history->surprise;
    history->surprise = surprise;
    memory[MEMORY_PERSISTENCE_XY] =
        PERSISTENCE_MEMORY * memory[MEMORY_PERSISTENCE_XY] + before * surprise;
    memory[MEMORY_PERSISTENCE_XX] =
        PERSISTENCE_MEMORY * memory[MEMORY_PERSISTENCE_XX] + before * before;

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
