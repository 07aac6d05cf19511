/* What only hindsight knows of a run: its best schedule, and how each threshold would have done. */
#ifndef QREMAP_SIM_HINDSIGHT_H
#define QREMAP_SIM_HINDSIGHT_H

#include "output/progress.h"
#include "sim/policy.h"

enum {
    HINDSIGHT_INTERVALS = 30,
    HINDSIGHT_THRESHOLDS = 24,
    HINDSIGHT_SETTINGS = HINDSIGHT_INTERVALS * HINDSIGHT_THRESHOLDS,
    HINDSIGHT_NARROW_WIDTH = 128,
};

struct hindsight {
    struct outcome best;
    bool exact; /* false if the search had to leave out schedules, so that a better one may exist */
    struct outcome settings[HINDSIGHT_SETTINGS];
};

struct setting hindsight_setting(size_t index);

/* How many mappings the search can afford to follow at once: all, unless the run is very long. */
size_t hindsight_width(const struct run *run);

/* Time grows with the width times run->terms. `schedule` is as in policy_play, for the best one. */
void hindsight_search(const struct run *run, double price, size_t width,
                      struct hindsight *hindsight, bool *schedule, struct progress *progress);

#endif
