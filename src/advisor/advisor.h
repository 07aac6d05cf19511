/* Turns step reports into remap advice. No I/O, no clock, no globals: see docs/advisor.md. */
#ifndef QREMAP_ADVISOR_ADVISOR_H
#define QREMAP_ADVISOR_ADVISOR_H

#include <stdbool.h>
#include <stdint.h>

#include "advisor/rule.h"
#include "forecast/forecast.h"
#include "qlearn/qlearn.h"

/* The meaning of the states, Q-values and memory. Stored with each profile. */
#define ADVISOR_ENCODING 2

enum advisor_action { ADVISOR_STAY, ADVISOR_REMAP, ADVISOR_ACTIONS };
enum advisor_unit { ADVISOR_SECONDS, ADVISOR_WORK };

/* Profiles */

/* The forecast's numbers come first, so `memory` can be passed to src/forecast as it is. */
enum { ADVISOR_MEMORY = FORECAST_MEMORY + 16 };

/* All that the jobs of one application have taught. The caller owns it and stores it. */
struct advisor_profile {
    struct qlearn *table;          /* made from advisor_params */
    double memory[ADVISOR_MEMORY]; /* all zero when new; any finite values are safe */
};

extern const struct qlearn_params advisor_params;

/* The name under which memory[slot] is stored. */
const char *advisor_memory_name(unsigned slot);

/* Returns the number that was stored under a name, or 0. */
typedef double advisor_lookup_fn(const void *stored, const char *name);

/*
 * Fills `memory` from what was stored under this encoding or an earlier one. The Q-values of an
 * earlier encoding mean nothing here, so such a profile gets a new table.
 */
void advisor_load_memory(double memory[ADVISOR_MEMORY], uint32_t encoding,
                         advisor_lookup_fn *lookup, const void *stored);

/* `learned` began as a copy of `base`. Adds what it has learned since to `memory`. */
void advisor_merge_memory(double memory[ADVISOR_MEMORY], const double base[ADVISOR_MEMORY],
                          const double learned[ADVISOR_MEMORY]);

/* Jobs. Every number that is passed in is finite and not negative. */

struct advisor_options {
    enum advisor_unit unit;
    double remap_cost; /* a guess in seconds, or 0 for none */
    uint64_t steps;    /* the run's planned length, or 0 if unknown */
    struct remap_rule
        rule; /* a rival that gives the advice, while the advisor watches and learns */
    uint64_t seed;
    bool frozen; /* advise without learning, to measure what learning earns */
};

/* One step, or the sums over several. A mean above the max counts as balanced. */
struct advisor_report {
    double time;
    bool has_loads;
    double max;
    double mean;
    uint64_t steps;    /* how many the report covers; 0 means 1 */
    bool cannot_remap; /* no remap can follow unless advisor_ask advises one */
};

/* A chance to remap, with what the application knows. Loads are those of one step. */
struct advisor_chance {
    bool has_loads; /* of the coming steps, if nothing is remapped */
    double max;
    double mean;
    uint64_t steps_to_next; /* until the next chance, or 0 if unknown */
    bool has_cost;
    double remap_cost; /* right now */
    bool has_plan;
    double planned_max;   /* under a mapping that has been worked out and can be turned down */
    double planning_time; /* spent either way */
};

struct advisor_advice {
    bool remap;
    const char *reason;  /* static, and needs no JSON escapes */
    const char *warning; /* the same, or NULL: a fault in the reports, told once in a job */
    uint64_t state;
    double q[ADVISOR_ACTIONS];
};

/* Times are seconds. Lost time is imbalance_time + remap_time. */
struct advisor_summary {
    uint64_t steps;
    uint64_t remaps;
    uint64_t weighted_remaps; /* those that followed advisor_expect_weights */
    double step_time;
    double imbalance_time;   /* waiting for the slowest rank; never more than step_time */
    double residual_time;    /* the part of that which fresh mappings would have lost too */
    double remap_time;       /* planning included */
    double imbalance_before; /* max / mean - 1 in the step before a remap, averaged over remaps */
    double imbalance_after;  /* the same in the step after */
    bool estimated;          /* imbalance_time does not come from loads in seconds */
};

struct advisor_job;

/* NULL when out of memory. The profile outlives the job; its table may be swapped between calls. */
struct advisor_job *advisor_job_create(struct advisor_profile *profile,
                                       const struct advisor_options *options);

/* Teaches the profile what is still pending. Accepts NULL. */
void advisor_job_destroy(struct advisor_job *job);

struct advisor_advice advisor_step(struct advisor_job *job, const struct advisor_report *report);
struct advisor_advice advisor_ask(struct advisor_job *job, const struct advisor_chance *chance);

/* Says that the next remap uses the forecast's weights. */
void advisor_expect_weights(struct advisor_job *job);

void advisor_remapped(struct advisor_job *job, double cost);

/* The latest advice again. */
struct advisor_advice advisor_query(const struct advisor_job *job);
struct advisor_summary advisor_summary(const struct advisor_job *job);

#endif
