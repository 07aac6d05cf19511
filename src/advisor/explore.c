/* The two ways to depart from the table in order to learn: waiting longer, and a trial remap. */
#include "advisor/explore.h"

#include "advisor/numbers.h"

/* In remap costs. */
static const double PATIENCE = 0.02;
static const double MOST_PATIENCE = 2.5;
static const double FIRST_PROBE = 0.8;
static const double LATER_PROBE = 32;

static const double PATIENCE_DECAY = 0.6;     /* a power of the state's visits */
static const double LEAST_WAIT_COST = 0.09;   /* in scales, so that every wait ends */
static const double STEADY_SUSPICION = 4;     /* a steady loss is no noise */
static const double UNSEEN_LOSS_SHARE = 0.25; /* of a step, where no loads are reported */

struct explorer explorer_start(uint64_t seed, bool informed)
{
    return (struct explorer){.random = {seed}, .probe_after = informed ? LATER_PROBE : FIRST_PROBE};
}

/*
 * The tail is heavy: most waits are short, and a few outlast a hump that passes by itself. A wait
 * that reaches a little-known state goes on for longer.
 */
static double patience(double haste, uint64_t visits)
{
    double familiarity = pow(1 + (double)visits, PATIENCE_DECAY);
    return fmin(PATIENCE / (familiarity * haste), MOST_PATIENCE);
}

bool explorer_waits(struct explorer *explorer, const struct qlearn *table,
                    const struct advisor_advice *advice, double excess, double scale, double price)
{
    if (advice->remap && explorer->haste == 0)
        explorer->haste = 1 - random_uniform(&explorer->random);
    if (explorer->haste == 0)
        return false;
    double cost = advice->remap ? fmax(excess, LEAST_WAIT_COST) : excess;
    explorer->waited = fmax(explorer->waited + cost * scale, 0);
    return advice->remap &&
           explorer->waited <
               price * patience(explorer->haste, qlearn_visits(table, advice->state, ADVISOR_STAY));
}

static double suspected_loss(const struct explorer *explorer, const struct watch *watch,
                             const struct meter *meter)
{
    const struct cycle *cycle = &watch->cycle;
    if (!meter->sees_loads)
        return UNSEEN_LOSS_SHARE * meter->balanced_step * cycle->steps;
    if (explorer->probe_after > FIRST_PROBE || cycle->steps < METER_SETTLING_STEPS ||
        cycle->loss <= 0)
        return cycle->loss;
    double steadiness = watch->least * cycle->steps / cycle->loss;
    return cycle->loss * fmax(STEADY_SUSPICION * pow(steadiness, 4), 1);
}

bool explorer_probes(const struct explorer *explorer, const struct watch *watch,
                     const struct meter *meter, double price)
{
    return watch->cycle.steps > 1 &&
           suspected_loss(explorer, watch, meter) > explorer->probe_after * price;
}

/* Probes grow rarer, so that where remaps are futile they cost next to nothing. */
void explorer_remapped(struct explorer *explorer, bool probed)
{
    explorer->probe_after = fmax(explorer->probe_after * (probed ? 2 : 1), LATER_PROBE);
    explorer->haste = explorer->waited = 0;
}
