/* The names under which a profile's memory is stored. */
#include "advisor/memory.h"

const char *const advisor_memory_names[ADVISOR_MEMORY] = {
    [MEMORY_CYCLES] = "cycles",
    [MEMORY_CYCLE_STEPS] = "cycle_steps",
    [MEMORY_CYCLE_LOSS] = "cycle_loss",
    [MEMORY_FRESH_LOSS] = "fresh_loss",
    [MEMORY_PERSISTENCE_XY] = "persistence_xy",
    [MEMORY_PERSISTENCE_XX] = "persistence_xx",
    [MEMORY_FORECAST] = "forecast",
    [MEMORY_OUTCOME] = "outcome",
    [MEMORY_COSTS_SEEN] = "costs_seen",
    [MEMORY_COST] = "cost",
    [MEMORY_GUESS] = "guess",
    [MEMORY_MIGRATION_XY] = "migration_xy",
    [MEMORY_MIGRATION_XX] = "migration_xx",
    [MEMORY_MIGRATION_YY] = "migration_yy",
    [MEMORY_RUN_STEPS] = "run_steps",
    [MEMORY_RUN_STEPS_BEFORE] = "run_steps_before",
};
