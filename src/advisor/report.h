/* What an application and the advisor tell each other. Every number is finite and not negative. */
#ifndef QREMAP_ADVISOR_REPORT_H
#define QREMAP_ADVISOR_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "advisor/rule.h"
#include "advisor/state.h"

enum advisor_unit { ADVISOR_SECONDS, ADVISOR_WORK };

/* One step, or the sums over several. A mean above the max counts as balanced. */
struct advisor_report {
    double time;
    bool has_loads;
    double max;
    double mean;
    uint64_t steps;    /* how many the report covers; 0 means 1 */
    bool cannot_remap; /* no remap can follow unless advisor_ask advises one */
    uint64_t delay;    /* steps that will run after these before the advice can be followed */

    /* What only those who see each rank's load know. Both hold until the next report or remap. */
    double misweighted; /* the imbalance that weights learned since the last remap would remove */
    bool crowded;       /* a rank is about to exceed its room, and a remap would prevent that */
};

/* An ask: a remap is possible now, with what the application knows. Loads are those of one step. */
struct advisor_ask {
    bool has_loads; /* of the coming steps, if nothing is remapped */
    double max;
    double mean;
    uint64_t steps_to_next; /* until the next ask, or 0 if unknown */
    bool has_cost;
    double remap_cost; /* right now */
    bool has_plan;
    double planned_max;   /* under a mapping that has been worked out and can be turned down */
    double planning_time; /* spent either way */
};

struct advisor_options {
    enum advisor_unit unit;
    double remap_cost;      /* a guess in seconds, or 0 for none */
    uint64_t steps;         /* the job's planned length, or 0 if unknown */
    struct remap_rule rule; /* a rival that advises, while the advisor watches and learns */
    uint64_t seed;
    bool frozen; /* leave the profile as it is, to measure what learning earns */
};

struct advisor_advice {
    bool remap;
    const char *reason;  /* static, and needs no JSON escapes */
    const char *warning; /* the same, or NULL: a fault in the reports, told once in a job */
    uint64_t state;
    double q[ADVISOR_ACTIONS];
};

#endif
