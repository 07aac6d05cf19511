/* What a remap profile holds, and how it is stored, upgraded and merged. */
#ifndef QREMAP_ADVISOR_PROFILE_H
#define QREMAP_ADVISOR_PROFILE_H

#include "advisor/memory.h"
#include "advisor/state.h"
#include "qlearn/qlearn.h"

/* The meaning of the states, Q-values and memory. Stored with each profile. */
#define ADVISOR_ENCODING 2

/* The forecast's numbers come first, so `memory` can be passed to src/forecast as it is. */
enum { ADVISOR_MEMORY = MEMORY_SLOTS };

/* All that the jobs of one application have taught. The caller owns it and stores it. */
struct advisor_profile {
    struct qlearn *table;          /* made from advisor_params */
    double memory[ADVISOR_MEMORY]; /* all zero when new; any finite values are safe */
};

extern const struct qlearn_params advisor_params;

/* The name under which memory[slot] is stored. */
const char *advisor_memory_name(unsigned slot);

/* Whether the profile's jobs have shown that remaps lose more time than they save. */
bool advisor_remaps_are_futile(const double memory[ADVISOR_MEMORY]);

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

#endif
