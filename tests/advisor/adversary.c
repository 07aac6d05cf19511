/* Work lands on one rank and stays. A remap spreads all that has landed, but for the residual. */
#include "adversary.h"

#include <stdlib.h>

enum { STEPS = 1500 };

static const double HEAVIEST_STEP = 0.25; /* of a remap's cost, above the residual */

static double spread_over(struct random *random, double low, double high)
{
    return low * pow(high / low, random_uniform(random));
}

struct adversary adversary_draw(struct random *random)
{
    struct adversary adversary = {.tactic = random_below(random, TACTICS)};
    adversary.age = random_below(random, 2) ? 2 : 2 + random_below(random, 30);
    adversary.cost = spread_over(random, 0.3, 10);
    adversary.piece = adversary.cost * spread_over(random, 0.02, HEAVIEST_STEP);
    adversary.start = random_below(random, 2) * adversary.piece;
    adversary.residual = random_below(random, 2) * spread_over(random, 1e-5, 0.1);
    adversary.guess = random_below(random, 2) * adversary.cost;
    adversary.frozen = random_below(random, 2);
    return adversary;
}

static double landing(const struct adversary *adversary, enum tactic tactic, unsigned age,
                      unsigned remaps, const struct advisor_advice *advice)
{
    double piece = adversary->piece;
    switch (tactic) {
    case UNTIL_REMAP:
        return piece / 50;
    case NEAR_ADVICE:
        return advice->q[ADVISOR_STAY] < advice->q[ADVISOR_REMAP] - 0.03 ? piece / 10 : 0;
    case ONCE:
        return age == adversary->age && remaps == 1 ? piece : 0;
    case FEINT:
        return age == adversary->age ? piece / 1000 : 0;
    default:
        return age == adversary->age ? piece : 0;
    }
}

/* By dynamic programming. `landed[t]` is all the work up to step t, and `landed[0]` is none. */
static double best_schedule(const struct adversary *adversary, const double landed[STEPS + 1])
{
    double best[STEPS + 1] = {-adversary->cost};
    for (unsigned step = 1; step <= STEPS; step++)
        best[step] = INFINITY;
    for (unsigned remap = 0; remap < STEPS; remap++) {
        double lost = best[remap] + adversary->cost;
        for (unsigned step = remap + 1; step <= STEPS; step++) {
            lost += adversary->residual + landed[step] - landed[remap];
            best[step] = lost < best[step] ? lost : best[step];
        }
    }
    return best[STEPS];
}

struct duel adversary_play(const struct adversary *adversary, struct advisor_profile *profile,
                           struct random *random)
{
    struct advisor_options options = {
        .remap_cost = adversary->guess, .frozen = adversary->frozen, .seed = random_bits(random)};
    struct advisor_job *job = advisor_job_create(profile, &options);
    if (!job)
        abort();
    struct advisor_advice advice = {0};
    enum tactic tactic = adversary->tactic;
    double landed[STEPS + 1] = {0}, lost = 0;
    for (unsigned step = 1, latest = 0, remaps = 0; step <= STEPS; step++) {
        unsigned age = step - latest;
        if (age == 1 && adversary->tactic == ANY_BY_TURNS)
            tactic = random_below(random, ANY_BY_TURNS);
        double piece = age > 1 ? landing(adversary, tactic, age, remaps, &advice)
                               : (step == 1) * adversary->start;
        landed[step] =
            fmin(landed[step - 1] + piece, landed[latest] + HEAVIEST_STEP * adversary->cost);
        double max = 1 + adversary->residual + landed[step] - landed[latest];
        lost += max - 1;
        advice = advisor_step(
            job, &(struct advisor_report){.time = max, .has_loads = true, .max = max, .mean = 1});
        if (advice.remap) {
            advisor_remapped(job, adversary->cost);
            lost += adversary->cost;
            latest = step;
            remaps++;
        }
    }
    advisor_job_destroy(job);
    return (struct duel){lost, best_schedule(adversary, landed)};
}
