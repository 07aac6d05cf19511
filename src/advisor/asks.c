/* Gaps between asks, cheap ones that recur, and attempts that came to nothing. */
#include "advisor/asks.h"

/* A quote is dear at twice the cheap cost, until that has not come back for four of its gaps. */
static void follow_quotes(struct asks *asks, struct terms *terms, double step)
{
    double since_cheap = step - asks->cheap_at;
    bool was_dear = asks->quote > 2 * terms->cost;
    asks->quote = terms->cost;
    if (asks->cheap_cost > 0 && terms->cost >= 2 * asks->cheap_cost &&
        since_cheap <= 2 * greater(2 * asks->cheap_gap, SPAN)) {
        terms->cheaper_cost = asks->cheap_cost;
        terms->steps_to_cheaper = greater(fabs(asks->cheap_gap - since_cheap), 1);
        return;
    }
    asks->cheap_gap = 2 * terms->cost < asks->cheap_cost ? step : since_cheap;
    asks->cheap_at = step;
    asks->cheap_cost = terms->cost;
    if (was_dear)
        terms->steps_to_next = greater(terms->steps_to_next, asks->cheap_gap);
}

struct terms asks_terms(struct asks *asks, const struct estimates *estimates,
                        const struct advisor_ask *ask, double step)
{
    struct terms terms = {.cost = estimates_cost(estimates),
                          .steps_to_next = ask->steps_to_next > 0
                                               ? (double)ask->steps_to_next
                                               : greater(step - asks->latest_at, 1),
                          .steps_to_cheaper = INFINITY};
    asks->latest_at = step;
    if (ask->has_cost) {
        terms.cost = positive((ask->remap_cost + estimates->cost.planning) /
                              estimates->sampler.typical_step);
        follow_quotes(asks, &terms, step);
    }
    return terms;
}

void asks_observe(struct asks *asks, const struct estimates *estimates, const struct sample *sample)
{
    double suspected = CLEAR * greater(sample->imbalance, estimates_unseen(estimates));
    double removable = sample->imbalance - estimates->expected.residual;
    asks->attempts.loss += sample->length * greater(removable, suspected);
}

void asks_add_attempt(struct asks *asks, double seconds)
{
    asks->attempts =
        (struct attempts){true, asks->attempts.seconds + lesser(seconds, HUGE_AMOUNT), 0};
}

bool asks_may_retry(const struct asks *asks, const struct estimates *estimates)
{
    return asks->attempts.loss >= asks->attempts.seconds / estimates->sampler.typical_step / 2;
}
