/* The going rate: what the next cycle is expected to lose in a step, its remap included. */
#ifndef QREMAP_ADVISOR_RATE_H
#define QREMAP_ADVISOR_RATE_H

#include <stdbool.h>

/* The steps from one remap to the next. Times are seconds. */
struct cycle {
    double steps;
    double loss;  /* over all of them */
    double fresh; /* in a step at its start */
};

struct history {
    struct cycle average;
    double cycles;   /* how many the average stands for */
    double surprise; /* log of the latest cycle's rate over the average rate */
};

struct rate {
    double level;    /* seconds a step */
    double scale;    /* how far that is above the loss that no remap removes; positive */
    double surprise; /* of the present cycle so far */
};

/* `remapped` says that a remap began the cycle, so that it shows what remaps achieve. */
struct rate rate_estimate(const struct history *history, const double *memory,
                          const struct cycle *cycle, bool remapped, double price);

/* A loss in scales above the rate. */
static inline double rate_excess(const struct rate *rate, double loss)
{
    return (loss - rate->level) / rate->scale;
}

struct history history_recall(const double *memory, double balanced_step);

/* Adds a cycle that began with a remap, and leaves the result in the memory for later jobs. */
void history_add(struct history *history, double *memory, double balanced_step,
                 const struct cycle *cycle, double surprise);

#endif
