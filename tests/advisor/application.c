/* Draws the loads of a run. */
#include "application.h"

#include <stdlib.h>

static void centre(float loads[RANKS])
{
    float mean = 0;
    for (int rank = 0; rank < RANKS; rank++)
        mean += loads[rank] / RANKS;
    for (int rank = 0; rank < RANKS; rank++)
        loads[rank] -= mean;
}

static double between(struct random *random, double low, double high)
{
    return low + (high - low) * random_uniform(random);
}

static double drift_in_step(const struct run *run, unsigned step, int rank, double now,
                            struct random *random)
{
    const struct traits *traits = run->traits;
    double steady = traits->drift * run->speed[rank];
    switch (traits->shape) {
    case DRIFT_PASSING:
        return sqrt(traits->drift) * random_normal(random) - now / 12;
    case DRIFT_WALK:
        return 0.25 * sqrt(traits->drift) * random_normal(random);
    case DRIFT_JUMPS:
        return random_uniform(random) * RANKS < 0.012 ? between(random, 50, 150) * traits->drift
                                                      : 0;
    case DRIFT_SPELLS:
        return steady * (step / 170 % 2 ? 4 : 0.05);
    case DRIFT_ACCELERATING:
        return 0;
    case DRIFT_WAVES:
        return 1.5 * steady * cos(step / (25.0 + 5 * rank) + rank);
    default:
        return steady;
    }
}

static void draw_drift(struct run *run, struct random *random)
{
    const struct traits *traits = run->traits;
    float now[RANKS];
    for (int rank = 0; rank < RANKS; rank++)
        now[rank] = (float)traits->uneven_start * run->speed[(rank + 5) % RANKS];
    for (unsigned step = 0; step <= traits->steps; step++) {
        bool changes = !traits->regrids || step % traits->ask_period == 1;
        for (int rank = 0; rank < RANKS; rank++) {
            now[rank] += step > 0 ? (float)drift_in_step(run, step, rank, now[rank], random) : 0;
            run->drift[step][rank] = changes || step == 0 ? now[rank] : run->drift[step - 1][rank];
        }
        centre(run->drift[step]);
    }
}

/* How many levels of block time steps sit this step out. */
static unsigned resting_levels(const struct traits *traits, unsigned step)
{
    unsigned levels = 0;
    for (unsigned period = 2; period <= traits->block_period; period *= 2)
        levels += step % period != 0;
    return levels;
}

static void draw_loads(struct run *run, struct random *random)
{
    const struct traits *traits = run->traits;
    double spikes[RANKS] = {0}, phase[RANKS], lumps[RANKS], swell = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        phase[rank] = between(random, 0, 2 * M_PI);
        lumps[rank] = between(random, 0, 0.35);
    }
    for (unsigned step = 0; step <= traits->steps; step++) {
        float *loads = run->loads[step];
        swell = 0.99 * swell + 0.14 * random_normal(random);
        for (int rank = 0; rank < RANKS; rank++) {
            if (spikes[rank] > 0 && random_uniform(random) * traits->spike_length < 1)
                spikes[rank] = 0;
            if (random_uniform(random) * RANKS < traits->spike_rate)
                spikes[rank] = traits->spike_size * between(random, 0.5, 1.5);
            loads[rank] = (float)(run->drift[step][rank] + spikes[rank] +
                                  traits->noise * random_normal(random) +
                                  traits->swing * sin(step / 3.0 + phase[rank]) +
                                  lumps[rank] * resting_levels(traits, step));
        }
        loads[0] += (float)(traits->residual * exp(traits->residual_swell * swell));
        centre(loads);
    }
}

static void draw_sizes(struct run *run, struct random *random)
{
    const struct traits *traits = run->traits;
    double total = 0, wander = 0;
    for (unsigned step = 0; step <= traits->steps; step++) {
        total += run->size[step] = (float)(exp(traits->growth * step / traits->steps) *
                                           (pow(0.3, resting_levels(traits, step)) + 0.01));
        wander = 0.98 * wander + 0.2 * random_normal(random);
        run->overhead[step] =
            traits->absorbed > 0 ? 0 : (float)(0.1 * exp(traits->wander * wander));
        run->timer_error[step] = (float)exp(traits->timer_noise * random_normal(random));
    }
    for (unsigned step = 0; step <= traits->steps; step++)
        run->size[step] *= (float)((traits->steps + 1) / total);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

struct run run_create(const struct traits *traits, uint64_t seed)
{
    size_t count = traits->steps + 1;
    struct run run = {.traits = traits,
                      .seed = seed,
                      .exploration_seed = seed,
                      .drift = allocate(count, sizeof *run.drift),
                      .loads = allocate(count, sizeof *run.loads),
                      .size = allocate(count, sizeof *run.size),
                      .overhead = allocate(count, sizeof *run.overhead),
                      .timer_error = allocate(count, sizeof *run.timer_error)};
    struct random random = {seed};
    for (int rank = 0; rank < RANKS; rank++)
        run.speed[rank] = (float)between(&random, -1, 1);
    run.speed[random_below(&random, RANKS)] = 1;
    centre(run.speed);
    draw_drift(&run, &random);
    draw_loads(&run, &random);
    draw_sizes(&run, &random);
    return run;
}

void run_destroy(struct run *run)
{
    free(run->drift);
    free(run->loads);

    free(run->size);
    free(run->timer_error);
    free(run->overhead);
}
