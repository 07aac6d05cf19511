/* Gaps between chances, cheap ones that recur, and plans that may be turned down. */
#include "advisor/chances.h"

#include <stddef.h>

static const double SIMILAR = 2;         /* costs within this factor */
static const double CHEAP_FORGOTTEN = 4; /* gaps without a cheap chance */
static const double LEAST_GAP = 16;
static const double SUSPECTED_SHARE = 0.125; /* so that no estimate can put a retry off for ever */

/* A remap that moves nothing costs less than this share of a usual one, or of a step. */
static const double IDLE_SHARE_OF_REMAP = 0.2;
static const double IDLE_SHARE_OF_STEP = 0.01;

static void follow_quotes(struct chances *chances, struct offer *offer, double step)
{
    double since_cheap = step - chances->cheap_at;
    bool was_dear = chances->quote > SIMILAR * offer->cost;
    chances->quote = offer->cost;
    if (chances->cheap_cost > 0 && offer->cost >= SIMILAR * chances->cheap_cost &&
        since_cheap <= CHEAP_FORGOTTEN * greater(chances->cheap_gap, LEAST_GAP)) {
        offer->cheaper_cost = chances->cheap_cost;
        offer->steps_to_cheaper = greater(fabs(chances->cheap_gap - since_cheap), 1);
        return;
    }
    chances->cheap_gap = SIMILAR * offer->cost < chances->cheap_cost ? step : since_cheap;
    chances->cheap_at = step;
    chances->cheap_cost = offer->cost;
    if (was_dear)
        offer->steps_to_next = greater(offer->steps_to_next, chances->cheap_gap);
}

struct offer chances_offer(struct chances *chances, const struct estimates *estimates,
                           const struct advisor_chance *chance, double step)
{
    struct offer offer = {.cost = estimates_cost(estimates),
                          .steps_to_next = chance->steps_to_next > 0
                                               ? (double)chance->steps_to_next
                                               : greater(step - chances->latest_at, 1),
                          .steps_to_cheaper = INFINITY};
    chances->latest_at = step;
    if (chance->has_cost) {
        offer.cost = positive((chance->remap_cost + estimates->cost.planning) /
                              estimates->sampler.typical_step);
        follow_quotes(chances, &offer, step);
    }
    return offer;
}

void chances_observe(struct chances *chances, const struct estimates *estimates,
                     const struct sample *sample)
{
    double removable = sample->imbalance - estimates->expected.residual;
    if (chances->tries.any)
        chances->tries.loss +=
            sample->length * greater(removable, SUSPECTED_SHARE * sample->suspected);
}

void chances_add_try(struct chances *chances, const struct estimates *estimates, double seconds)
{
    struct tries *tries = &chances->tries;
    if (!tries->any)
        tries->first_length = estimates->cycle.length;
    tries->any = true;
    tries->seconds += lesser(seconds, HUGE_AMOUNT);
    tries->loss_at_latest = tries->loss;
}

bool chances_may_retry(const struct chances *chances, const struct estimates *estimates)
{
    const struct tries *tries = &chances->tries;
    return tries->loss - tries->loss_at_latest >=
           tries->seconds / estimates->sampler.typical_step / 2;
}

/*
 * A plan is kept for about one cycle. It is worth another search if it is worse than usual by more
 * than searches cost, and each failed search lowers the standard.
 */
const char *chances_refuse_plan(const struct chances *chances, const struct estimates *estimates,
                                double present, double planned, double cost)
{
    const struct cycle *cycle = &estimates->cycle;
    const struct usual_cycle *usual = &estimates->usual;
    const struct tries *tries = &chances->tries;
    if (usual_remaps_are_partial(usual))
        return NULL;

    double life =
        usual->cycles > 0 ? lesser(usual->length, 2 * tries->first_length) : tries->first_length;
    if ((present - planned) * greater(life, cycle->length) < cost / 2)
        return "the plan gains too little";
    double residual = usual_is_known(usual) ? usual->residual : cycle->fresh;
    double search = (estimates->cost.planning + tries->seconds) / estimates->sampler.typical_step;
    if ((planned - residual) * life > search + tries->loss / 2)
        return "a later plan is likely to be better";
    return NULL;
}

bool chances_is_suspiciously_cheap(const struct chances *chances, const struct estimates *estimates,
                                   double seconds, bool forced)
{
    const struct remap_cost *cost = &estimates->cost;
    double step = estimates->sampler.typical_step;
    double usual = greater(cost_of_moving(cost, step), cost->measured.values[0] / step);
    if (chances->quote > 0)
        usual = lesser(usual, chances->quote);
    if (forced || estimates->remaps == 0) /* or a wrong belief could keep every measurement out */
        usual = 0;
    return seconds / step < greater(IDLE_SHARE_OF_REMAP * usual, IDLE_SHARE_OF_STEP);
}
