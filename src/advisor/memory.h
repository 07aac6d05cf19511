/* What a profile keeps beside its Q-table. Times are in balanced steps, to suit any size. */
#ifndef QREMAP_ADVISOR_MEMORY_H
#define QREMAP_ADVISOR_MEMORY_H

#include "advisor/advisor.h"
#include "advisor/numbers.h"

enum memory_slot {
    MEMORY_CYCLES = FORECAST_MEMORY, /* this and the next three: the average cycle */
    MEMORY_CYCLE_STEPS,
    MEMORY_CYCLE_LOSS,
    MEMORY_FRESH_LOSS,
    MEMORY_PERSISTENCE_XY, /* regression of one cycle's surprise on that of the cycle before */
    MEMORY_PERSISTENCE_XX,
    MEMORY_FORECAST, /* what cycles were expected to lose, and did, in remap costs */
    MEMORY_OUTCOME,
    MEMORY_COSTS_SEEN,
    MEMORY_COST,
    MEMORY_GUESS,
    MEMORY_MIGRATION_XY, /* regression of a remap's cost on the imbalance that it met */
    MEMORY_MIGRATION_XX,
    MEMORY_MIGRATION_YY,
    MEMORY_RUN_STEPS,
    MEMORY_RUN_STEPS_BEFORE,
    MEMORY_SLOTS
};

_Static_assert((int)MEMORY_SLOTS == (int)ADVISOR_MEMORY, "advisor.h counts the slots");

#define MEMORY_LIMIT 1e12

/* An imported profile may hold any finite numbers. */
static inline double recall(const double *memory, enum memory_slot slot, double least)
{
    return clamp(memory[slot], least, MEMORY_LIMIT);
}

/* A sum that forgets. */
static inline void accumulate(double *memory, enum memory_slot slot, double kept, double term)
{
    memory[slot] = kept * recall(memory, slot, -MEMORY_LIMIT) + term;
}

#endif
