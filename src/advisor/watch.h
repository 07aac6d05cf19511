/* Follows the loss through one cycle and says which state it is in. */
#ifndef QREMAP_ADVISOR_WATCH_H
#define QREMAP_ADVISOR_WATCH_H

#include <stdint.h>

#include "advisor/rate.h"

/* A rise that has held for this many steps is no burst. */
enum { WATCH_LASTING_STREAK = 32 };

/* All zero after a remap. */
struct watch {
    struct cycle cycle;
    double latest, least, smooth; /* seconds lost in a step */
    unsigned streak;              /* steps in a row above the going rate */
};

/* `rate` is that of the step before, or NULL in a job's first step. */
void watch_step(struct watch *watch, double loss, const struct rate *rate);

/* In a job's second step: the first counts no more than this one, as it may include set-up. */
void watch_forgive_start(struct watch *watch, double loss);

/* Once for each step, with the rate that includes it. */
uint64_t watch_classify(struct watch *watch, const struct rate *rate);

#endif
