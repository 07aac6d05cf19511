/* Gaps between asks, cheap ones that recur, and plans that may be turned down. */
#include "advisor/asks.h"

#include <stddef.h>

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
                        const struct advisor_chance *ask, double step)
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
    double removable = sample->imbalance - estimates->expected.residual;
    if (asks->attempts.any)
        asks->attempts.loss +=
            sample->length *
            greater(removable, greater(sample->imbalance, estimates_unseen(estimates)) * CLEAR);
}

void asks_add_attempt(struct asks *asks, const struct estimates *estimates, double seconds)
{
    struct attempts *attempts = &asks->attempts;
    if (!attempts->any)
        attempts->first_length = estimates->cycle.length;
    attempts->any = true;
    attempts->seconds += lesser(seconds, HUGE_AMOUNT);
    attempts->loss_at_latest = attempts->loss;
}

bool asks_may_retry(const struct asks *asks, const struct estimates *estimates)
{
    const struct attempts *attempts = &asks->attempts;
    return attempts->loss - attempts->loss_at_latest >=
           attempts->seconds / estimates->sampler.typical_step / 2;
}

/*
 * A plan is kept for about one cycle. It is worth another search if it is worse than usual by more
 * than searches cost, and each failed search lowers the standard.
 */
const char *asks_refuse_plan(const struct asks *asks, const struct estimates *estimates,
                             double present, double planned, double cost)
{
    const struct cycle *cycle = &estimates->cycle;
    const struct usual_cycle *usual = &estimates->usual;
    const struct attempts *attempts = &asks->attempts;
    if (usual_remaps_are_partial(usual))
        return NULL;

    double life = usual->length > 0 ? lesser(usual->length, 2 * attempts->first_length)
                                    : attempts->first_length;
    if ((present - planned) * greater(life, cycle->length) < cost / 2)
        return "the plan gains too little";
    return NULL;
}
