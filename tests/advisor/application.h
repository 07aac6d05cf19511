/* An invented application with any mix of awkward traits, whose loads follow from its remaps. */
#ifndef QREMAP_TESTS_ADVISOR_APPLICATION_H
#define QREMAP_TESTS_ADVISOR_APPLICATION_H

#include "advisor/advisor.h"

enum { RANKS = 16 };

enum drift_shape {
    DRIFT_STEADY,
    DRIFT_WALK,
    DRIFT_JUMPS,
    DRIFT_SPELLS,       /* fast and calm by turns */
    DRIFT_ACCELERATING, /* with the mapping's age */
    DRIFT_WAVES,        /* slow ones, of a different period on each rank */
    DRIFT_PASSING,      /* a walk that is pulled back within some tens of steps */
    DRIFT_SHAPES
};

enum report_kind {
    REPORTS_SECONDS,
    REPORTS_WORK,
    REPORTS_TIMES,
    REPORTS_EVEN_COUNTS, /* loads that miss the imbalance */
    REPORTS_EVEN_TOTALS, /* seconds that hide it in phases */
    REPORT_KINDS
};

/* Loads are shares of a balanced step, and times are balanced steps. Zero turns a trait off. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is by subject. */
struct traits {
    unsigned steps;
    double step_seconds;

    /* What a remap removes. */
    enum drift_shape shape;
    double drift; /* per step */
    double uneven_start;

    /* What it does not. */
    double noise;
    double spike_rate, spike_size, spike_length;
    double swing; /* an oscillation, too quick to follow */
    double residual, residual_swell;

    /* The work. */
    double growth;         /* the log of its factor over the run */
    unsigned block_period; /* block time steps, of which one in so many moves everything */
    unsigned output_period;
    double wander;   /* of the overhead, slowly, as on a busy network */
    double absorbed; /* imbalance that nobody waits for, as where only neighbours exchange */

    /* The balancer. */
    double cost, cost_noise;
    double migration;  /* cost for each unit of imbalance, as a share of `cost` */
    double tolerance;  /* below this imbalance it returns at once */
    double left_share; /* of the imbalance */
    double mapping_error;
    double mapping_bias; /* by which every mapping is worse than the first */
    unsigned delay;      /* steps until it acts */
    unsigned slow_steps; /* after a remap */
    unsigned free_until; /* the step before which remaps cost nothing */
    bool aims;           /* at the middle of the coming cycle, as with weights */

    /* The calls. */
    enum report_kind reports;
    double timer_noise;
    unsigned bad_timer_period; /* ten steps in so many report wild loads */
    double stall_rate;         /* of readings that include a stall, which no policy pays for */
    unsigned gathered;         /* steps in a report, whose advice comes a step late */
    double guess;              /* as a multiple of the cost */
    bool tells_length;
    unsigned ask_period;   /* it acts on advice only so often */
    bool regrids;          /* loads change only then, and it asks with the coming ones */
    unsigned cheap_period; /* a remap costs a tenth so often, and it says so */
    bool plans;            /* it works out each mapping first, and may turn it down */
    bool plans_unasked;    /* the same at every ask, whatever the advice */
};

struct run {
    const struct traits *traits;
    uint64_t seed, exploration_seed;
    float (*drift)[RANKS], (*loads)[RANKS]; /* [step][rank] above the mean, if never remapped */
    float *size;                            /* of each step when balanced */
    float *timer_error, *overhead;
    float speed[RANKS];
};

/* Zeroed. Aborts when out of memory. */
void *allocate(size_t count, size_t size);

struct run run_create(const struct traits *traits, uint64_t seed);
void run_destroy(struct run *run);

/* Each returns the lost time. A rule sees the true loads and costs. */
double play_rule(const struct run *run, struct remap_rule rule);
double play_advisor(const struct run *run, struct advisor_profile *profile, bool frozen);

#endif
