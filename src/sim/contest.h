/* Plays every policy on the same runs, at one price of a remap, and adds up what each lost. */
#ifndef QREMAP_SIM_CONTEST_H
#define QREMAP_SIM_CONTEST_H

#include "sim/hindsight.h"

enum contestant {
    NEVER,
    PERIODIC,
    THRESHOLD,
    MENON,
    STOP_AT_RISE,
    TUNED,
    FROZEN,
    COLD,
    WARM,
    BEST,
    CONTESTANTS
};

struct contestant_name {
    const char *key;
    const char *title;
};

extern const struct contestant_name contestant_names[CONTESTANTS];

/* How the application talks to the advisor. */
struct contest_terms {
    enum reporting reporting;
    bool guess; /* whether it passes the price of a remap when it opens a job */
    uint64_t seed;
};

struct contest {
    double price;
    struct contest_terms terms;
    struct advisor_profile warm;
    struct advisor_profile frozen;

    /* Over the scored runs. */
    double ideal_time; /* with perfect balance for free */
    bool exact;        /* as in struct hindsight */
    struct setting tuned;
    struct outcome outcomes[CONTESTANTS];
    struct outcome settings[HINDSIGHT_SETTINGS];

    bool *schedules[CONTESTANTS]; /* of the latest scored run, as in policy_play */
};

/* For runs of this many steps. */
struct contest *contest_create(double price, struct contest_terms terms, size_t steps);
void contest_destroy(struct contest *contest);

/* An earlier run, which only the warm and frozen profiles see. */
void contest_train(struct contest *contest, const struct run *run);
void contest_score(struct contest *contest, const struct run *run, struct progress *progress);

/* Lost time over the best schedule's. Infinite if only that one loses none. */
double contest_ratio(const struct contest *contest, enum contestant contestant);

#endif
