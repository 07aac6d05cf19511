/* The line-up of policies, and their scores. */
#include "sim/contest.h"

#include <math.h>
#include <string.h>

#include "sim/memory.h"

static const double ROUNDING = 1e-9; /* a loss below this share of the run is none */

const struct contestant_name contestant_names[CONTESTANTS] = {
    [NEVER] = {"never", "never remap"},
    [PERIODIC] = {"periodic", "every 50 steps"},
    [THRESHOLD] = {"threshold", "threshold 1.1 every 10 steps"},
    [MENON] = {"menon", "Menon's rule"},
    [STOP_AT_RISE] = {"sar", "Stop-At-Rise"},
    [TUNED] = {"tuned", "threshold tuned in hindsight"},
    [FROZEN] = {"frozen", "qremap, learning off"},
    [COLD] = {"cold", "qremap, new profile"},
    [WARM] = {"warm", "qremap, trained profile"},
    [BEST] = {"best", "best schedule"},
};

struct contest *contest_create(double price, struct contest_terms terms, size_t steps)
{
    struct contest *contest = memory_array(1, sizeof *contest);
    contest->price = price;
    contest->terms = terms;
    contest->warm = policy_new_profile();
    contest->frozen = policy_new_profile();
    contest->exact = true;
    for (int i = 0; i < CONTESTANTS; i++)
        contest->schedules[i] = memory_array(steps, sizeof(bool));
    return contest;
}

void contest_destroy(struct contest *contest)
{
    for (int i = 0; i < CONTESTANTS; i++)
        free(contest->schedules[i]);
    qlearn_destroy(contest->warm.table);
    qlearn_destroy(contest->frozen.table);
    free(contest);
}

static struct outcome play_advisor(struct contest *contest, enum contestant contestant,
                                   struct advisor_profile *profile, const struct run *run)
{
    struct advisor_options options = {.remap_cost = contest->terms.guess ? contest->price : 0,
                                      .seed = contest->terms.seed++,
                                      .frozen = contestant == FROZEN};
    return policy_play_advisor(profile, options, contest->terms.reporting, run, contest->price,
                               contest->schedules[contestant]);
}

static struct outcome play_rule(struct contest *contest, enum contestant contestant,
                                struct rule rule, const struct run *run)
{
    return policy_play(&rule.policy, run, contest->price, contest->schedules[contestant]);
}

void contest_train(struct contest *contest, const struct run *run)
{
    play_advisor(contest, WARM, &contest->warm, run);
    play_advisor(contest, FROZEN, &contest->frozen, run);
}

static void play_all(struct contest *contest, const struct run *run, struct outcome *outcomes)
{
    const struct rule rules[] = {
        [NEVER] = rule_threshold((struct setting){1, INFINITY}),
        [PERIODIC] = rule_threshold((struct setting){50, 1}),
        [THRESHOLD] = rule_threshold((struct setting){10, 1.1}),
        [MENON] = rule_menon(contest->price),
        [STOP_AT_RISE] = rule_stop_at_rise(contest->price),
    };
    for (enum contestant i = NEVER; i <= STOP_AT_RISE; i++)
        outcomes[i] = play_rule(contest, i, rules[i], run);

    struct advisor_profile cold = policy_new_profile();
    outcomes[FROZEN] = play_advisor(contest, FROZEN, &contest->frozen, run);
    outcomes[COLD] = play_advisor(contest, COLD, &cold, run);
    outcomes[WARM] = play_advisor(contest, WARM, &contest->warm, run);
    qlearn_destroy(cold.table);
}

/* One setting has to serve all the scored runs. */
static void tune(struct contest *contest, const struct hindsight *hindsight, const struct run *run)
{
    size_t best = 0;
    for (size_t i = 0; i < HINDSIGHT_SETTINGS; i++) {
        outcome_add(&contest->settings[i], hindsight->settings[i]);
        if (contest->settings[i].lost <= contest->settings[best].lost)
            best = i;
    }
    contest->tuned = hindsight_setting(best);
    contest->outcomes[TUNED] = contest->settings[best];
    play_rule(contest, TUNED, rule_threshold(contest->tuned), run);
}

void contest_score(struct contest *contest, const struct run *run, struct progress *progress)
{
    struct hindsight hindsight;
    struct outcome outcomes[CONTESTANTS] = {0};
    bool *best_schedule = contest->schedules[BEST];
    hindsight_search(run, contest->price, hindsight_width(run), &hindsight, best_schedule,
                     progress);
    play_all(contest, run, outcomes);
    tune(contest, &hindsight, run);

    for (enum contestant i = NEVER; i < BEST; i++) {
        if (i == TUNED)
            continue;
        outcome_add(&contest->outcomes[i], outcomes[i]);
        if (!hindsight.exact && outcomes[i].lost < hindsight.best.lost) {
            hindsight.best = outcomes[i];
            memcpy(best_schedule, contest->schedules[i], run->steps * sizeof(bool));
        }
    }
    outcome_add(&contest->outcomes[BEST], hindsight.best);
    contest->exact &= hindsight.exact;
    contest->ideal_time += run_total(run, run->balanced) + run_total(run, run->overhead);
}

double contest_ratio(const struct contest *contest, enum contestant contestant)
{
    double none = ROUNDING * contest->ideal_time;
    double lost = contest->outcomes[contestant].lost;
    double least = contest->outcomes[BEST].lost;
    return least > none ? lost / least : lost > none ? INFINITY : 1;
}
