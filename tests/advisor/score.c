/* Plays the rules and the advisor on the same runs. */
#include "score.h"

#include <stdlib.h>
#include <string.h>

static double lost_under(const struct scored_case *scored, struct remap_rule rule)
{
    double lost = 0;
    for (int run = TRAINING_RUNS; run < ALL_RUNS; run++)
        lost += play_rule(&scored->runs[run], rule);
    return lost;
}

static void case_play_rules(struct scored_case *scored)
{
    static const unsigned INTERVALS[] = {1, 2, 3, 5, 7, 10, 16, 20, 32, 40, 50, 64, 100, 140, 200};
    static const double RATIOS[] = {0,    1.015, 1.02, 1.03, 1.045, 1.06, 1.08, 1.11,
                                    1.15, 1.2,   1.27, 1.36, 1.5,   1.7,  2,    2.6};
    scored->menon = lost_under(scored, (struct remap_rule){.kind = RULE_MENON});
    scored->stop_at_rise = lost_under(scored, (struct remap_rule){.kind = RULE_SAR});
    double best = fmin(lost_under(scored, (struct remap_rule){.kind = RULE_NEVER}),
                       fmin(scored->menon, scored->stop_at_rise));
    for (size_t i = 0; i < sizeof INTERVALS / sizeof *INTERVALS; i++)
        for (size_t j = 0; j < sizeof RATIOS / sizeof *RATIOS; j++)
            best = fmin(best, lost_under(scored, (struct remap_rule){RULE_THRESHOLD, INTERVALS[i],
                                                                     RATIOS[j]}));
    scored->best_rule = best;
}

struct scored_case *case_create(struct traits traits, uint64_t seed)
{
    struct scored_case *scored = allocate(1, sizeof *scored);
    scored->traits = traits;
    for (int run = 0; run < ALL_RUNS; run++)
        scored->runs[run] = run_create(&scored->traits, seed * ALL_RUNS + run);
    case_play_rules(scored);
    return scored;
}

void case_destroy(struct scored_case *scored)
{
    for (int run = 0; run < ALL_RUNS; run++)
        run_destroy(&scored->runs[run]);
    free(scored);
}

struct advisor_profile new_profile(void)
{
    struct advisor_profile profile = {.table = qlearn_create(&advisor_params)};
    if (!profile.table)
        abort();
    return profile;
}

/* A table that does not learn takes steps of next to no size. */
static double play_from(const struct scored_case *scored, enum learned learned, int first, int end)
{
    struct qlearn_params params = advisor_params;
    params.step_size.scale *= learned == LEARNS_MEMORY ? 1e-12 : 1;
    struct advisor_profile profile = {.table = qlearn_create(&params)};
    if (!profile.table)
        abort();
    double lost = 0;
    for (int run = first; run < end; run++) {
        if (learned == LEARNS_TABLE)
            memset(profile.memory, 0, sizeof profile.memory);
        double own = play_advisor(&scored->runs[run], &profile, learned == LEARNS_NOTHING);
        lost += run < TRAINING_RUNS ? 0 : own;
    }
    qlearn_destroy(profile.table);
    return lost / scored->best_rule;
}

struct score case_score(const struct scored_case *scored, enum learned learned)
{
    struct score score = {.warm = play_from(scored, learned, 0, ALL_RUNS)};
    for (int run = TRAINING_RUNS; run < ALL_RUNS; run++)
        score.cold += play_from(scored, learned, run, run + 1);
    return score;
}
