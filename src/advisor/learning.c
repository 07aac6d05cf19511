/*
 * Costs are losses per step, in margins. Q(s, remap) is what a remap in s leaves beyond the usual
 * residual. Q(s, stay) is the loss beyond the expected until the next remap, and a later remap
 * would leave that extra too, so each state's value counts from its own Q(s, remap). Costs are
 * clipped, so no report outweighs a few ordinary ones or drives a value to the truncation bound.
 */
#include "advisor/learning.h"

#include "advisor/state.h"

static void update(struct qlearn *table, uint64_t state, uint32_t action, double cost,
                   uint64_t next)
{
    qlearn_update(table,
                  &(struct qlearn_transition){state, action, cost, next, QLEARN_ALL_ACTIONS});
}

/*
 * Updates each decision again with its multi-step return, which ends where the table would next
 * remap. A wait that paid off only many steps later is then learned from a single instance.
 */
static void update_with_returns(struct learning *learning, struct qlearn *table)
{
    double discount = qlearn_params(table)->discount;
    double onward = qlearn_value(table, learning->states[learning->length], ADVISOR_STAY);
    for (unsigned i = learning->length; i-- > 0;) {
        double remap = qlearn_value(table, learning->states[i + 1], ADVISOR_REMAP);
        bool stays = qlearn_value(table, learning->states[i + 1], ADVISOR_STAY) <= remap;
        onward = learning->costs[i] + (stays ? discount * (onward - remap) : 0);
        update(table, learning->states[i], ADVISOR_STAY, onward, QLEARN_ABSORBING);
    }
    learning->states[0] = learning->states[learning->length];
    learning->length = 0;
}

void learning_observe(struct learning *learning, const struct sample *sample, double imbalance)
{
    if (!learning->decided)
        return;
    double excess = sample->length * expected_excess(&learning->expected, imbalance);
    learning->steps += sample->steps;
    learning->excess += excess;
    if (learning->draw > 0)
        learning->waited = greater(learning->waited + excess * learning->expected.margin, 0);
}

void learning_reach(struct learning *learning, struct qlearn *table, uint64_t state,
                    const struct expected_loss *expected)
{
    if (learning->steps > 0) {
        double cost = clamp(learning->excess / learning->steps, LEAST_STAY_COST, MOST_STAY_COST);
        double base = qlearn_params(table)->discount * qlearn_value(table, state, ADVISOR_REMAP);
        update(table, learning->states[learning->length], ADVISOR_STAY, cost - base, state);
        learning->costs[learning->length++] = (float)cost;
    }
    learning->states[learning->length] = (uint16_t)state;
    if (learning->length == TRAJECTORY_LENGTH)
        update_with_returns(learning, table);
    learning->decided = true;
    learning->expected = *expected;
    learning->steps = learning->excess = 0;
}

/* The allowance has a heavy tail: most waits are short, and a few outlast a hump that passes. */
bool learning_explores(struct learning *learning, const struct qlearn *table, double next_loss,
                       double remap_cost)
{
    if (learning->draw == 0)
        learning->draw = 1 - random_uniform(&learning->random);
    double visits = (double)qlearn_visits(table, learning->states[learning->length], ADVISOR_STAY);
    double allowance =
        EXPLORATION / (pow(1 + lesser(visits, SPAN * SPAN), EXPLORATION_DECAY) * learning->draw);
    return learning->waited + next_loss < allowance * remap_cost;
}

void learning_end_cycle(struct learning *learning, struct qlearn *table)
{
    update_with_returns(learning, table);
    learning->remap.pending = learning->decided;
    learning->remap.margin = learning->expected.margin;
    learning->remap.state = learning->states[0];
    learning->decided = false;
    learning->steps = learning->excess = learning->draw = learning->waited = 0;
}

void learning_judge_remap(struct learning *learning, struct qlearn *table, double extra)
{
    if (!learning->remap.pending)
        return;
    update(table, learning->remap.state, ADVISOR_REMAP,
           clamp(extra / learning->remap.margin, -1, OUTLIER), QLEARN_ABSORBING);
    learning->remap.pending = false;
}
