/* One rank's seconds and counts since the last remap, and how they depart from given costs. */
#ifndef QREMAP_FORECAST_SAMPLES_H
#define QREMAP_FORECAST_SAMPLES_H

#include "forecast/fit.h"

enum { SAMPLE_BLOCKS = 16 };

/* Means over some steps. The term after a job's last kind is the overhead, and counts 1. */
struct block {
    double steps;
    double seconds;
    double counts[FIT_TERMS];
};

/* Start it at zero. The blocks double in length as needed, so they span the cycle. */
struct samples {
    unsigned count;
    double block_steps;
    struct block blocks[SAMPLE_BLOCKS];
    double previous_excess; /* as it was found at the last remap */
};

void samples_add(struct samples *samples, const struct block *block);

/* Seconds are costs . counts, give or take. */
struct cost_model {
    unsigned terms; /* the kinds and the overhead */
    double costs[FIT_TERMS];
    double mean_seconds; /* of a rank in a step */
    double noise;        /* the relative variance of one step's seconds */
};

/* Of a block from the model. Both are relative to its predicted seconds. */
struct misfit {
    double excess;
    double gradient[FIT_TERMS]; /* of the prediction, by each cost */
};

double model_excess(const struct cost_model *model, const struct block *block);
double model_seconds(const struct cost_model *model, const struct block *block, double excess);

/* A cycle's misfits. Blocks that disagree with the latest ones, as stalls do, count for little. */
struct cycle_misfit {
    struct misfit blocks[SAMPLE_BLOCKS];
    double precisions[SAMPLE_BLOCKS];
    struct misfit mean;
    double variance; /* that noise gives to the mean excess */
    double level;    /* the mean excess, unless it rests on one odd block */
    double jitter;   /* the sum of count - 1 estimates of the model's noise */
};

/* Needs a block. */
void samples_compare(const struct samples *samples, const struct cost_model *model,
                     struct cycle_misfit *cycle);

#endif
