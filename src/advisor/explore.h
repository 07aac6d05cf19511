/* The two ways to depart from the table in order to learn: waiting longer, and a trial remap. */
#ifndef QREMAP_ADVISOR_EXPLORE_H
#define QREMAP_ADVISOR_EXPLORE_H

#include "advisor/meter.h"
#include "advisor/watch.h"

struct explorer {
    struct random random;
    double haste;       /* drawn from (0, 1] when the table first advises a remap in a cycle */
    double waited;      /* seconds that waiting has cost since then */
    double probe_after; /* remap costs */
};

/* `informed` says that the profile has seen what a remap achieves. */
struct explorer explorer_start(uint64_t seed, bool informed);

/* Once for each step: whether to stay although the table advises a remap. */
bool explorer_waits(struct explorer *explorer, const struct qlearn *table,
                    const struct advisor_advice *advice, double excess, double scale, double price);

/* Whether to remap because the mapping may have been bad all along, which no rise would show. */
bool explorer_probes(const struct explorer *explorer, const struct watch *watch,
                     const struct meter *meter, double price);

void explorer_remapped(struct explorer *explorer, bool probed);

#endif
