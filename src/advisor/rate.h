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

/* In seconds a step, the rate is floor + scale. */
struct rate {
    double floor;    /* the loss that no remap removes */
    double scale;    /* positive */
    double surprise; /* log of the present cycle's scale over the usual one */
};

/* The cycles that began with a remap, in this job and earlier ones. */
struct history {
    struct cycle average;
    double cycles;        /* how many the average stands for */
    struct rate forecast; /* as the latest of them ended, or all zero */
};

/* `remapped` says that a remap began the cycle, so that it shows what remaps achieve. */
struct rate rate_estimate(const struct history *history, const double *memory,
                          const struct cycle *cycle, bool remapped, double price);

/* A loss in scales above the rate. */
static inline double rate_excess(const struct rate *rate, double loss)
{
    return (loss - rate->floor) / rate->scale - 1;
}

struct history history_recall(const double *memory, double balanced_step);

/* Also leaves the new average in the memory, for later jobs. */
void history_add(struct history *history, double *memory, double balanced_step,
                 const struct cycle *cycle);

/* Learns by how much whole cycles turn out better or worse than forecast. */
void history_judge_forecast(const struct history *history, double *memory,
                            const struct cycle *cycle, double price);

/* A cycle's last rate is the forecast for the next. Learns how far surprises repeat. */
void history_forecast(struct history *history, double *memory, const struct rate *rate);

#endif
