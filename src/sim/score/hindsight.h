/* What only hindsight knows of a job: its best schedule, and how each threshold would have done. */
#ifndef QREMAP_SIM_HINDSIGHT_H
#define QREMAP_SIM_HINDSIGHT_H

#include "output/progress.h"
#include "sim/score/play.h"

enum {
    HINDSIGHT_INTERVALS = 30,
    HINDSIGHT_THRESHOLDS = 24,
    HINDSIGHT_SETTINGS = HINDSIGHT_INTERVALS * HINDSIGHT_THRESHOLDS,
    HINDSIGHT_NARROW_WIDTH = 128,
};

struct hindsight {
    struct outcome best;
    bool *schedule; /* [steps] the best one, for play_schedule; to be freed */
    bool exact; /* false if the search had to leave out schedules, so that a better one may exist */
    struct outcome settings[HINDSIGHT_SETTINGS];
};

/* Its interval and ratio are set whatever its kind. */
struct remap_rule hindsight_setting(size_t index);

/* How many mappings the search can afford to follow at once: all, unless the job is very long. */
size_t hindsight_width(const struct job *job);

/* Time grows with the width times job->terms. */
struct hindsight hindsight_search(const struct job *job, double remap_cost, size_t width,
                                  struct progress *progress);

#endif
