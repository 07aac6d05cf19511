#include "forecast/samples.h"

#include <math.h>

#include "base/recent.h"

static const double LIGHTEST = 0.3; /* of the mean; a nearly empty rank's timer says little */
static const double GREATEST_EXCESS = 100;
static const double LASTING_NOISE = 0.003; /* that no length of block averages out */
static const double OUTLYING = 2.5;        /* in standard deviations */

static void merge(struct block *into, const struct block *from)
{
    into->steps += from->steps;
    double share = from->steps / into->steps;
    into->seconds += share * (from->seconds - into->seconds);
    for (unsigned term = 0; term < FIT_TERMS; term++)
        into->counts[term] += share * (from->counts[term] - into->counts[term]);
}

void samples_add(struct samples *samples, const struct block *block)
{
    struct block *blocks = samples->blocks;
    if (samples->count > 0 && blocks[samples->count - 1].steps < samples->block_steps) {
        merge(&blocks[samples->count - 1], block);
        return;
    }
    if (samples->count == SAMPLE_BLOCKS) {
        samples->count /= 2;
        samples->block_steps = 0;
        for (size_t i = 0; i < samples->count; i++) {
            blocks[i] = blocks[2 * i];
            merge(&blocks[i], &blocks[2 * i + 1]);
            samples->block_steps += blocks[i].steps / samples->count;
        }
    }
    blocks[samples->count++] = *block;
}

static double unit_of(const struct cost_model *model, double predicted)
{
    return greater(predicted, LIGHTEST * model->mean_seconds);
}

double model_excess(const struct cost_model *model, const struct block *block)
{
    double predicted = dot(model->costs, block->counts, model->terms);
    return lesser((block->seconds - predicted) / unit_of(model, predicted), GREATEST_EXCESS);
}

double model_seconds(const struct cost_model *model, const struct block *block, double excess)
{
    double predicted = dot(model->costs, block->counts, model->terms);
    return predicted + excess * unit_of(model, predicted);
}

static struct misfit model_misfit(const struct cost_model *model, const struct block *block)
{
    struct misfit misfit = {.excess = model_excess(model, block)};
    double per_unit = 1 / unit_of(model, dot(model->costs, block->counts, model->terms));
    for (unsigned term = 0; term < model->terms; term++)
        misfit.gradient[term] = block->counts[term] * per_unit;
    return misfit;
}

static double variance_of(const struct cost_model *model, const struct block *block)
{
    return model->noise / block->steps + LASTING_NOISE * LASTING_NOISE;
}

/*
 * The median of the last three excesses, where a short cycle draws on the one before. Stalls only
 * add time and may come in pairs, so later on a rise counts once all three show it.
 */
static double anchor_of(const struct samples *samples, const struct misfit *blocks)
{
    struct recent latest = {{samples->previous_excess, 0}, 2}, earlier = {0};
    for (unsigned i = 0; i < samples->count; i++) {
        if (latest.count == 3)
            recent_add(&earlier, latest.values[2]);
        recent_add(&latest, blocks[i].excess);
    }
    if (samples->count < 3)
        return recent_median(&latest);
    double least = lesser(lesser(latest.values[0], latest.values[1]), latest.values[2]);
    return clamp(recent_median(&earlier), least, recent_median(&latest));
}

void samples_compare(const struct samples *samples, const struct cost_model *model,
                     struct cycle_misfit *cycle)
{
    const struct block *blocks = samples->blocks;
    struct misfit *misfits = cycle->blocks;
    unsigned last = samples->count - 1;
    for (unsigned i = 0; i <= last; i++)
        misfits[i] = model_misfit(model, &blocks[i]);
    double anchor = anchor_of(samples, misfits);
    double scale = greater(1 + anchor, 1); /* a slow rank's noise is as much greater */

    double precision = 0;
    cycle->jitter = 0;
    for (unsigned i = 0; i <= last; i++) {
        double variance = scale * scale * variance_of(model, &blocks[i]);
        double distance = pow((misfits[i].excess - anchor) / OUTLYING, 2) / variance;
        cycle->precisions[i] = 1 / (variance * (1 + distance * distance));
        precision += cycle->precisions[i];
        if (i == 0)
            continue;
        double jump = (misfits[i].excess - misfits[i - 1].excess) / scale;
        cycle->jitter += lesser(jump * jump / (1 / blocks[i].steps + 1 / blocks[i - 1].steps),
                                OUTLYING * OUTLYING * model->noise);
    }
    cycle->variance = 1 / precision;
    cycle->mean = (struct misfit){0};
    for (unsigned i = 0; i <= last; i++) {
        double share = cycle->precisions[i] * cycle->variance;
        cycle->mean.excess += share * misfits[i].excess;
        for (unsigned term = 0; term < model->terms; term++)
            cycle->mean.gradient[term] += share * misfits[i].gradient[term];
    }
    double one_block = scale * scale * variance_of(model, &blocks[0]);
    double reach = OUTLYING * sqrt(one_block);
    cycle->level = clamp(cycle->mean.excess, anchor - reach, anchor + reach);
    cycle->variance = lesser(cycle->variance, one_block);
}
