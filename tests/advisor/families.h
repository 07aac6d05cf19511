/* The applications on which the advisor is tuned and tested. */
#ifndef QREMAP_TESTS_ADVISOR_FAMILIES_H
#define QREMAP_TESTS_ADVISOR_FAMILIES_H

#include "application.h"

struct situation {
    const char *name;
    struct traits traits; /* all but the cost */
};

/* Each ends with a NULL name. Never tune to the second. */
extern const struct situation situations_for_tuning[], situations_held_out[];

/* In steps. Each situation is played at all of these. */
enum { COSTS = 3 };
extern const double situation_costs[COSTS];

/* With the given cost, and the usual values of what the situation leaves out. */
struct traits situation_traits(const struct situation *situation, double cost);

#define AWKWARD 0.08

/* Any drift, noise and cost, and each awkward trait with probability `awkward`. */
struct traits random_traits(struct random *random, double awkward);

#endif
