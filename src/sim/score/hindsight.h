/* What only hindsight knows of a run: its best schedule, and how each threshold would have done. */
#ifndef QREMAP_SIM_HINDSIGHT_H
#define QREMAP_SIM_HINDSIGHT_H

#include "output/progress.h"
#include "sim/score/policy.h"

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

/* Its interval and ratio are set whatever its kind. */
struct remap_rule hindsight_setting(size_t index);

/* How many mappings the search can afford to follow at once: all, unless the run is very long. */
size_t hindsight_width(const struct run *run);

/*
 * Time grows with the width times run->terms. Unless `schedule` is NULL, it is set to the best one,
 * for policy_play_schedule.
 */
void hindsight_search(const struct run *run, double remap_cost, size_t width,
                      struct hindsight *hindsight, bool *schedule, struct progress *progress);

#endif
