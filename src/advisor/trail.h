/* Teaches the Q-table what staying cost: each step at once, and again in hindsight. */
#ifndef QREMAP_ADVISOR_TRAIL_H
#define QREMAP_ADVISOR_TRAIL_H

#include "qlearn/qlearn.h"

enum { TRAIL_STEPS = 32 };

/* The latest steps of one cycle: staying in states[i] cost costs[i] and led to states[i + 1]. */
struct trail {
    unsigned length;
    uint16_t states[TRAIL_STEPS + 1];
    float costs[TRAIL_STEPS];
};

void trail_stay(struct trail *trail, struct qlearn *table, uint64_t state, double cost,
                uint64_t next);

/* Teaches the hindsight and empties the trail. */
void trail_finish(struct trail *trail, struct qlearn *table);

#endif
