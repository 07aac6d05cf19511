/* The names under which a profile's memory is stored. */
#include "advisor/memory.h"

static const char *const NAMES[ADVISOR_MEMORY] = {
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

const char *advisor_memory_name(unsigned slot)
{
    return slot < FORECAST_MEMORY ? forecast_memory_names[slot] : NAMES[slot];
}

void advisor_load_memory(double memory[ADVISOR_MEMORY], uint32_t encoding,
                         advisor_lookup_fn *lookup, const void *stored)
{
    (void)encoding;
    for (unsigned slot = 0; slot < ADVISOR_MEMORY; slot++)
        memory[slot] = lookup(stored, advisor_memory_name(slot));
}

void advisor_merge_memory(double memory[ADVISOR_MEMORY], const double base[ADVISOR_MEMORY],
                          const double learned[ADVISOR_MEMORY])
{
    for (unsigned slot = 0; slot < ADVISOR_MEMORY; slot++)
        if (learned[slot] != base[slot])
            memory[slot] = learned[slot];
}
