/* Turns step reports into remap advice. No I/O, no clock, no globals: see docs/advisor.md. */
#ifndef QREMAP_ADVISOR_ADVISOR_H
#define QREMAP_ADVISOR_ADVISOR_H

#include <stdbool.h>
#include <stdint.h>

#include "qlearn/qlearn.h"

/* The meaning of the states, Q-values and memory. Stored with each profile. */
#define ADVISOR_ENCODING 1

enum advisor_action { ADVISOR_STAY, ADVISOR_REMAP, ADVISOR_ACTIONS };
enum advisor_unit { ADVISOR_SECONDS, ADVISOR_WORK };

enum { ADVISOR_MEMORY = 16 };

/* All that the jobs of one application have taught. The caller owns it and stores it. */
struct advisor_profile {
    struct qlearn *table;          /* made from advisor_params */
    double memory[ADVISOR_MEMORY]; /* all zero when new; any finite values are safe */
};

extern const struct qlearn_params advisor_params;
extern const char *const advisor_memory_names[ADVISOR_MEMORY];

struct advisor_options {
    enum advisor_unit unit;
    double remap_cost; /* a guess in seconds, or 0 for none */
    uint64_t seed;
    bool frozen; /* advise without learning, to measure what learning earns */
};

/* Finite and not negative. A mean above the max counts as balanced. */
struct advisor_report {
    double time;
    bool has_loads;
    double max;
    double mean;
};

struct advisor_advice {
    bool remap;
    const char *reason; /* static, and needs no JSON escapes */
    uint64_t state;
    double q[ADVISOR_ACTIONS];
};

/* Seconds as reported. Without loads, imbalance_time is an estimate. */
struct advisor_summary {
    uint64_t steps;
    uint64_t remaps;
    double step_time;
    double imbalance_time;
    double remap_time;
};

struct advisor_job;

/* NULL when out of memory. The profile outlives the job; its table may be swapped between calls. */
struct advisor_job *advisor_job_create(struct advisor_profile *profile,
                                       const struct advisor_options *options);

/* Teaches the profile what is still pending. Accepts NULL. */
void advisor_job_destroy(struct advisor_job *job);

struct advisor_advice advisor_step(struct advisor_job *job, const struct advisor_report *report);
void advisor_remapped(struct advisor_job *job, double cost);

/* The latest advice again. */
struct advisor_advice advisor_query(const struct advisor_job *job);
struct advisor_summary advisor_summary(const struct advisor_job *job);

#endif
