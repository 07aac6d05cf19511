/* The table's parameters, and the memory by name. */
#include "advisor/profile.h"

#include "advisor/estimate/futility.h"

const struct qlearn_params advisor_params = {
    .actions = ADVISOR_ACTIONS,
    TABLE_PARAMS,
    .reset_function = advisor_reset_value,
};

#define REGRESSION_NAMES(name) name "_xy", name "_xx", name "_yy"
#define FINDING_NAMES(job)                                                                         \
    job "cycles", job "remap_cost", job "met", job "margin", job "residual", job "power",          \
        job "partial", job "first_loss", job "later_loss", job "trend"

static const char *const NAMES[] = {"oldest_run",
                                    "run_steps",
                                    "run_steps_before",
                                    "loss_unmapped",
                                    "patience",
                                    REGRESSION_NAMES("cost"),
                                    REGRESSION_NAMES("hidden"),
                                    FINDING_NAMES("run0_"),
                                    FINDING_NAMES("run1_"),
                                    FINDING_NAMES("run2_")};

_Static_assert(sizeof NAMES / sizeof *NAMES == MEMORY_SLOTS - FORECAST_MEMORY, "a name a slot");

const char *advisor_memory_name(unsigned slot)
{
    return slot < FORECAST_MEMORY ? forecast_memory_names[slot] : NAMES[slot - FORECAST_MEMORY];
}

bool advisor_remaps_are_futile(const double memory[ADVISOR_MEMORY])
{
    double unmapped = memory[MEMORY_LOSS_UNMAPPED];
    return unmapped > 0 && unmapped < futility_tolerated(memory);
}

/*
 * Encoding 1 has the same names for the job lengths. Its remap cost and average cycle become one
 * job's findings. One odd job could spoil them, which leaves values that
 * no application has, so those are dropped.
 */
static void upgrade_encoding_1(double *memory, advisor_lookup_fn *lookup, const void *stored)
{
    static const double MOST_COST = 1000, MOST_RESIDUAL = 10;
    double cost = lookup(stored, "cost"), steps = lookup(stored, "cycle_steps");
    double residual = lookup(stored, "fresh_loss");
    double margin = (lookup(stored, "cycle_loss") + cost) / steps - residual;
    if (!(lookup(stored, "cycles") >= 1 && cost > 1 / MOST_COST && cost < MOST_COST && steps >= 1 &&
          fabs(residual) < MOST_RESIDUAL && margin > 0 && margin < MOST_RESIDUAL))
        return;
    double *found = memory_claim_findings(memory);
    found[FOUND_CYCLES] = lookup(stored, "cycles");
    found[FOUND_REMAP_COST] = cost;
    found[FOUND_MARGIN] = margin / sqrt(cost);
    found[FOUND_RESIDUAL] = residual;
}

void advisor_load_memory(double memory[ADVISOR_MEMORY], uint32_t encoding,
                         advisor_lookup_fn *lookup, const void *stored)
{
    for (unsigned slot = 0; slot < ADVISOR_MEMORY; slot++)
        memory[slot] = lookup(stored, advisor_memory_name(slot));
    if (encoding == 1)
        upgrade_encoding_1(memory, lookup, stored);
}

/* Each slot is a recent value rather than a total, so the later one serves. */
void advisor_merge_memory(double memory[ADVISOR_MEMORY], const double base[ADVISOR_MEMORY],
                          const double learned[ADVISOR_MEMORY])
{
    forecast_merge_memory(memory, base, learned);
    for (unsigned slot = FORECAST_MEMORY; slot < ADVISOR_MEMORY; slot++)
        if (learned[slot] != base[slot])
            memory[slot] = learned[slot];
}
