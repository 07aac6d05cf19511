/* Teaches the Q-table what staying cost: each step at once, and again in hindsight. */
#include "advisor/trail.h"

#include "advisor/advisor.h"

/*
 * Q(s, remap) is what a remap in s leaves undone. Staying has already been charged for that, step
 * by step, so it is taken out of the next state's value and not paid twice.
 */
static double left_undone(const struct qlearn *table, uint64_t state)
{
    return qlearn_value(table, state, ADVISOR_REMAP);
}

void trail_stay(struct trail *trail, struct qlearn *table, uint64_t state, double cost,
                uint64_t next)
{
    double net_cost = cost - advisor_params.discount * left_undone(table, next);
    qlearn_update(table, &(struct qlearn_transition){state, ADVISOR_STAY, net_cost, next,
                                                     QLEARN_ALL_ACTIONS});
    trail->states[trail->length] = (uint16_t)state;
    trail->costs[trail->length] = (float)cost;
    trail->states[++trail->length] = (uint16_t)next;
    if (trail->length == TRAIL_STEPS)
        trail_finish(trail, table);
}

/*
 * Each step becomes one long transition that ends where the table would next remap. A wait that
 * paid off only many steps later is then learned from a single try.
 */
void trail_finish(struct trail *trail, struct qlearn *table)
{
    double onward = qlearn_value(table, trail->states[trail->length], ADVISOR_STAY);
    for (; trail->length > 0; trail->length--) {
        uint64_t state = trail->states[trail->length - 1], next = trail->states[trail->length];
        double undone = left_undone(table, next);
        bool stays = qlearn_value(table, next, ADVISOR_STAY) <= undone;
        onward = trail->costs[trail->length - 1] +
                 (stays ? advisor_params.discount * (onward - undone) : 0);
        qlearn_update(table, &(struct qlearn_transition){state, ADVISOR_STAY, onward,
                                                         QLEARN_ABSORBING, QLEARN_ALL_ACTIONS});
    }
}
