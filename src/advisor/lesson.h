/* Turns what the application did into transitions for the Q-table. */
#ifndef QREMAP_ADVISOR_LESSON_H
#define QREMAP_ADVISOR_LESSON_H

#include "qlearn/qlearn.h"

enum { LESSON_STEPS = 32 };

struct lesson {
    /* The latest steps: staying in states[i] cost costs[i] and led to states[i + 1]. */
    unsigned steps;
    uint16_t states[LESSON_STEPS + 1];
    float costs[LESSON_STEPS];

    /* A remap whose result is not yet known. */
    struct {
        bool pending;
        uint64_t state;
        double extra_cost;
        double scale;
    } remap;
};

/* `excess` is the next step's loss, in scales above the going rate. */
void lesson_stayed(struct lesson *lesson, struct qlearn *table, uint64_t state, double excess,
                   uint64_t next);

/* `extra_cost` is what it took beyond the usual, in seconds for each step of a cycle. */
void lesson_remapped(struct lesson *lesson, uint64_t state, double extra_cost, double scale);

/* The step after the remap lost this many seconds more than such steps usually do. */
void lesson_result(struct lesson *lesson, struct qlearn *table, double extra_loss);

/* Teaches all that is still pending. */
void lesson_finish(struct lesson *lesson, struct qlearn *table);

#endif
