/* An application that meets the guarantee's assumptions, and lands work where it hurts the advice.
 */
#ifndef QREMAP_TESTS_ADVISOR_ADVERSARY_H
#define QREMAP_TESTS_ADVISOR_ADVERSARY_H

#include "advisor/advisor.h"

enum tactic {
    AFTER_REMAP,  /* one piece, `age` steps after each remap */
    UNTIL_REMAP,  /* a small piece in every step, until a remap is advised */
    NEAR_ADVICE,  /* a small piece whenever the table is far from advising one */
    ONCE,         /* one piece, after the first remap */
    FEINT,        /* a piece that is too small to matter */
    ANY_BY_TURNS, /* another of these in each cycle */
    TACTICS
};

/* Times are balanced steps. */
struct adversary {
    enum tactic tactic;
    unsigned age;
    double piece;
    double start, residual; /* the first mapping has both */
    double cost, guess;
    bool frozen; /* the profile cannot learn its way out */
};

struct duel {
    double lost, best; /* by the advice, and by the best schedule for the work that landed */
};

struct adversary adversary_draw(struct random *random);
struct duel adversary_play(const struct adversary *adversary, struct advisor_profile *profile,
                           struct random *random);

#endif
