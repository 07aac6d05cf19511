/* Turns what the application did into Q-updates, and explores by waiting. */
#ifndef QREMAP_ADVISOR_LEARNING_H
#define QREMAP_ADVISOR_LEARNING_H

#include "advisor/estimate/expected.h"
#include "qlearn/qlearn.h"

enum { TRAJECTORY_LENGTH = 32 };

/* One job's part in teaching a table. Start it at zero, with a seed. */
struct learning {
    /* The latest decisions: staying in states[i] cost costs[i] and led to states[i + 1]. */
    unsigned length;
    uint16_t states[TRAJECTORY_LENGTH + 1];
    float costs[TRAJECTORY_LENGTH];

    /* Since the latest decision, if this cycle has had one. */
    bool decided;
    struct expected_loss expected; /* that it went by */
    double steps, excess;

    struct {
        bool pending; /* until it shows what it left */
        uint64_t state;
        double margin;
    } remap;

    struct random random;
    double draw;   /* for this cycle's wait, or 0 until the table first advises a remap */
    double waited; /* the loss beyond the expected since then */
};

void learning_observe(struct learning *learning, const struct sample *sample, double imbalance);

/* Has reached an ask, having stayed at the previous one. */
void learning_reach(struct learning *learning, struct qlearn *table, uint64_t state,
                    const struct expected_loss *expected);

/* Whether to put off a remap that the table advises, to see if the loss passes by itself. */
bool learning_explores(struct learning *learning, const struct qlearn *table, double next_loss,
                       double remap_cost);

/* Ends the cycle, with the updates that are still pending. */
void learning_end_cycle(struct learning *learning, struct qlearn *table);

/* The latest remap left this much more imbalance than remaps usually do. */
void learning_judge_remap(struct learning *learning, struct qlearn *table, double extra);

#endif
