/* Scores the advisor on one application against the best rule for it, picked in hindsight. */
#ifndef QREMAP_TESTS_ADVISOR_SCORE_H
#define QREMAP_TESTS_ADVISOR_SCORE_H

#include "application.h"

enum { TRAINING_RUNS = 5, ALL_RUNS = 10 };

struct scored_case {
    struct traits traits;
    struct run runs[ALL_RUNS];
    double best_rule; /* lost time over the runs after the training ones, as in the next two */
    double menon, stop_at_rise;
};

/* Lost time over the best rule's. */
struct score {
    double cold, warm;
};

struct scored_case *case_create(struct traits traits, uint64_t seed);
void case_destroy(struct scored_case *scored);

struct advisor_profile new_profile(void);

enum learned { LEARNS_ALL, LEARNS_TABLE, LEARNS_MEMORY, LEARNS_NOTHING };

struct score case_score(const struct scored_case *scored, enum learned learned);

#endif
