/* What an application tells the advisor. Every number is finite and not negative. */
#ifndef QREMAP_ADVISOR_REPORT_H
#define QREMAP_ADVISOR_REPORT_H

#include <stdbool.h>
#include <stdint.h>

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
struct advisor_chance {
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

#endif
