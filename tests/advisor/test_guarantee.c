/*
 * Usage: test_guarantee [CASES]
 * Tries to break the guarantee of docs/advisor.md, with random applications on profiles that hold
 * anything. A ratio is lost time, less what the guarantee adds, over that of the better of Menon's
 * rule and Stop-At-Rise.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "advisor/limits.h"
#include "families.h"
#include "score.h"

enum history { NEW, TRAINED, AFTER_ODD_RUNS, AFTER_OTHER_JOBS, IMPORTED, HISTORIES };

static const char *const HISTORY_NAMES[] = {"new", "trained", "after odd runs", "after other jobs",
                                            "imported"};

static const double PROVEN_FACTOR = 8;
static const double FEW_REMAPS = 4;
static const double AWKWARD = 0.1;

static long case_count = 300;

static void play_runs(struct advisor_profile *profile, const struct traits *traits, int count,
                      struct random *random)
{
    for (int i = 0; i < count; i++) {
        struct run run = run_create(traits, random_bits(random));
        play_advisor(&run, profile, false);
        run_destroy(&run);
    }
}

static double any_magnitude(struct random *random)
{
    double decades = random_below(random, 4) ? 3 : 300;
    return random_below(random, 5) ? pow(10, decades * (2 * random_uniform(random) - 1)) : 0;
}

/* Drifts plainly, but a step or a remap may take any time at all. */
static void play_odd_run(struct advisor_profile *profile, const struct traits *traits,
                         struct random *random)
{
    struct advisor_job *job = advisor_job_create(profile, &(struct advisor_options){0});
    double first_step = any_magnitude(random), ramp = random_below(random, 2) * 0.02;
    for (int step = 0; step < 300; step++) {
        double mean = traits->step_seconds * (step == 0 ? first_step : exp(ramp * step));
        double max = lesser(mean * (1 + 0.003 * (step % 50)), HUGE_AMOUNT);
        advisor_step(job,
                     &(struct advisor_report){
                         .time = max, .has_loads = true, .max = max, .mean = lesser(mean, max)});
        if (step % 50 == 49)
            advisor_remapped(job, random_below(random, 2) ? any_magnitude(random)
                                                          : traits->cost * traits->step_seconds);
    }
    advisor_job_destroy(job);
}

/* A table that always remaps, never does, or holds anything; and any memory. */
static void fill_arbitrarily(struct advisor_profile *profile, struct random *random)
{
    for (size_t slot = 0; slot < ADVISOR_MEMORY; slot++)
        profile->memory[slot] = any_magnitude(random) * (random_below(random, 4) ? 1 : -1);
    uint32_t favoured = random_below(random, 2 * ADVISOR_ACTIONS);
    double bound = qlearn_bound(profile->table);
    for (uint64_t state = 0; state <= advisor_state_announced(INFINITY); state++)
        for (uint32_t action = 0; action < ADVISOR_ACTIONS; action++) {
            bool low = favoured < ADVISOR_ACTIONS ? action == favoured : random_below(random, 2);
            struct qlearn_record record = {
                .state = state,
                .action = action,
                .visits = 1 + random_bits(random) % 1000000000,
                .latest = {.epoch = 1,
                           .estimate.q = lesser(any_magnitude(random), bound) * (low ? -1 : 1)}};
            assert_null(qlearn_load_record(profile->table, &record).reason);
        }
}

static struct advisor_profile profile_with(enum history history, const struct traits *traits,
                                           struct random *random)
{
    struct advisor_profile profile = new_profile();
    if (history == TRAINED || history == AFTER_ODD_RUNS)
        play_runs(&profile, traits, history == TRAINED ? 3 : 1, random);
    for (uint32_t runs = 1 + random_below(random, 2); history == AFTER_ODD_RUNS && runs > 0; runs--)
        play_odd_run(&profile, traits, random);
    if (history == AFTER_OTHER_JOBS) {
        struct traits other = random_traits(random, AWKWARD);
        play_runs(&profile, &other, 3, random);
    }
    if (history == IMPORTED)
        fill_arbitrarily(&profile, random);
    return profile;
}

static double ratio_of(const struct run *run, enum history history, struct random *random)
{
    const struct traits *traits = run->traits;
    struct advisor_profile profile = profile_with(history, traits, random);
    double lost = play_advisor(run, &profile, false);
    qlearn_destroy(profile.table);
    double added = FEW_REMAPS * traits->cost + (history > TRAINED ? MOST_LOST_UNTRIED : 0);
    return (lost - added) / fmin(play_rule(run, (struct remap_rule){.kind = RULE_MENON}),
                                 play_rule(run, (struct remap_rule){.kind = RULE_SAR}));
}

struct tally {
    double worst[2]; /* with loads that show the imbalance, and without */
    long above_half, above_aim;
};

static void search(struct traits (*draw)(struct random *random), struct tally tallies[HISTORIES])
{
    for (long number = 0; number < case_count; number++) {
        struct random random = {(uint64_t)number};
        struct traits traits = draw(&random);
        struct run run = run_create(&traits, random_bits(&random));
        bool blind = traits.reports >= REPORTS_TIMES;
        for (enum history history = 0; history < HISTORIES; history++) {
            double ratio = ratio_of(&run, history, &random);
            struct tally *tally = &tallies[history];
            tally->worst[blind] = fmax(tally->worst[blind], ratio);
            tally->above_half += ratio > 1.5;
            tally->above_aim += ratio > (blind ? 4 : 2);
            if (ratio > (blind ? 4 : 2))
                print_message("case %ld, %s: %.2f\n", number, HISTORY_NAMES[history], ratio);
        }
        run_destroy(&run);
    }
    print_message("| Profile | Worst with loads | Worst without | Above 1.5 | Above 2 or 4 |\n");
    for (enum history history = 0; history < HISTORIES; history++)
        print_message("| %s | %.2f | %.2f | %.2f%% | %ld |\n", HISTORY_NAMES[history],
                      tallies[history].worst[0], tallies[history].worst[1],
                      100.0 * (double)tallies[history].above_half / (double)case_count,
                      tallies[history].above_aim);
}

/* Loads show the loss, it only grows until a remap, and every remap costs and leaves the same. */
static struct traits within_the_assumptions(struct random *random)
{
    static const enum drift_shape GROWING[] = {DRIFT_STEADY, DRIFT_SPELLS, DRIFT_ACCELERATING};
    struct traits any = random_traits(random, 0);
    return (struct traits){.steps = any.steps,
                           .step_seconds = any.step_seconds,
                           .shape = GROWING[random_below(random, 3)],
                           .drift = any.drift + 1e-5,
                           .residual = any.residual,
                           .cost = any.cost,
                           .guess = any.guess,
                           .reports = any.reports};
}

static struct traits any_application(struct random *random)
{
    return random_traits(random, random_below(random, 2) * AWKWARD);
}

static void the_proven_bound_holds(void **state)
{
    (void)state;
    struct tally tallies[HISTORIES] = {0};
    search(within_the_assumptions, tallies);
    for (enum history history = 0; history < HISTORIES; history++)
        assert_true(tallies[history].worst[0] <= PROVEN_FACTOR);
}

/* The aim is no case above 2, or 4 without loads. It is missed rarely, so one in 200 may be. */
static void few_applications_lose_much_more_than_a_plain_rule(void **state)
{
    (void)state;
    struct tally tallies[HISTORIES] = {0};
    search(any_application, tallies);
    for (enum history history = 0; history < HISTORIES; history++) {
        assert_true(tallies[history].above_half <= case_count / 20);
        assert_true(tallies[history].above_aim <= case_count / 200);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        case_count = strtol(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_proven_bound_holds),
        cmocka_unit_test(few_applications_lose_much_more_than_a_plain_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
