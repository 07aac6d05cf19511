/* Invented codes that do not know what their work costs, played in this process. */
#ifndef QREMAP_BENCH_CODES_H
#define QREMAP_BENCH_CODES_H

#include "advisor/advisor.h"
#include "forecast/job.h"

/* The particles in each box, step by step. The boxes lie along a space-filling curve. */
struct flow {
    size_t boxes, steps;
    float *particles;
};

enum shape { CLOUD, SHELL, FRONT, JETS, SHAPES };

/* `side` is a power of 2. Free `particles`. */
struct flow flow_create(enum shape shape, unsigned side, size_t steps, uint64_t seed);

enum { CELLS, PARTICLES, PAIRS, REACTING, WORK_KINDS };

struct code {
    const char *name;
    double shares[WORK_KINDS];    /* of the job's time */
    double misjudged[WORK_KINDS]; /* the code's weights over the true costs */
    double later[WORK_KINDS];     /* what the costs gain from the middle of the job, as shares */
    double most[WORK_KINDS];      /* in mean counts */
    double slow_share;            /* of the ranks, which take half as long again */
    double overhead;              /* in every timer, in steps */
    double noise;                 /* beyond 3% */
    double stalls;                /* the share of readings that are three times too long */
    unsigned period;              /* half of the particles' work is done only every so many steps */
    bool hidden[WORK_KINDS];      /* from the counts */
    bool one_weight;              /* it counts only the sum of its own weights */
    bool slow_ranks_change;       /* in the middle of the job */
};

enum policy {
    KNOWN,   /* Stop-At-Rise, with every box's true time */
    GUESSED, /* the same with the code's weights */
    TIMED,   /* and with those scaled by each rank's timer */
    PLAIN,   /* the advisor, with the code's weights */
    AIMED,   /* and with factors, without counts */
    COUNTED, /* and with counts */
};

struct setup {
    size_t ranks;
    double remap_cost; /* in steps */
    bool packed;       /* boxes go to the lightest rank, heaviest first */
    uint64_t seed;
};

struct outcome {
    double lost; /* in steps */
    unsigned remaps;
    unsigned overflows; /* steps with a rank above `most` */
    unsigned warnings;
    double costs[WORK_KINDS]; /* true ones, at the end */
    struct forecast_summary summary;
};

struct outcome code_play(const struct code *code, const struct flow *flow, struct setup setup,
                         enum policy policy, struct advisor_profile *profile);

#endif
