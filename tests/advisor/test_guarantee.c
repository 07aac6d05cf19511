/*
 * Usage: test_guarantee [CASES]
 * Tries to break the guarantee of docs/advisor.md, on profiles that hold anything: with adversaries
 * that meet its assumptions, and with random applications that do not.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "adversary.h"
#include "families.h"
#include "score.h"
#include "varied.h"

enum history { NEW, TRAINED, AFTER_ODD_RUNS, AFTER_OTHER_JOBS, IMPORTED, HISTORIES };

static const char *const HISTORY_NAMES[] = {"new", "trained", "after odd runs", "after other jobs",
                                            "imported"};

static const double PROVEN_FACTOR = 8;
static const double FEW_REMAPS = 6;
static const double FIRST_CYCLE = 64; /* steps */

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
        double max = fmin(mean * (1 + 0.003 * (step % 50)), 1e15);
        advisor_step(job, &(struct advisor_report){
                              .time = max, .has_loads = true, .max = max, .mean = fmin(mean, max)});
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
                           .estimate.q = fmin(any_magnitude(random), bound) * (low ? -1 : 1)}};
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
    if (history > TRAINED) /* the one belief that the guarantee leaves out */
        profile.memory[MEMORY_PATIENCE] = 0;
    return profile;
}

/* Lost time, less what the guarantee adds, over that of the better of two plain rules. */
static double ratio_of(const struct run *run, enum history history, struct random *random)
{
    const struct traits *traits = run->traits;
    struct advisor_profile profile = profile_with(history, traits, random);
    double lost = play_advisor(run, &profile, false);
    qlearn_destroy(profile.table);
    double added = FEW_REMAPS * traits->cost + (history > TRAINED ? FIRST_CYCLE : 0);
    return (lost - added) / fmin(play_rule(run, (struct remap_rule){.kind = RULE_MENON}),
                                 play_rule(run, (struct remap_rule){.kind = RULE_SAR}));
}

struct tally {
    double worst[2]; /* with loads that show the imbalance, and without */
    long above_half, above_aim;
};

static void search(struct tally tallies[HISTORIES])
{
    for (long number = 0; number < case_count; number++) {
        struct random random = {(uint64_t)number};
        struct traits traits = random_traits(&random, random_below(&random, 2) * AWKWARD);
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

/* The worst factor over the best schedule, once what the guarantee adds is taken off. */
static double worst_duel(double enough)
{
    double worst = 0;
    for (long number = 0; number < case_count && worst <= enough; number++) {
        struct random random = {(uint64_t)number};
        struct adversary adversary = adversary_draw(&random);
        struct advisor_profile profile = new_profile();
        if (number % 8 == 1)
            adversary_play(&adversary, &profile, &random);
        if (number % 8 > 1)
            fill_arbitrarily(&profile, &random);
        profile.memory[MEMORY_PATIENCE] = 0;
        struct duel duel = adversary_play(&adversary, &profile, &random);
        worst = fmax(worst, (duel.lost - FEW_REMAPS * adversary.cost - FIRST_CYCLE) / duel.best);
        qlearn_destroy(profile.table);
    }
    return worst;
}

static void no_adversary_breaks_the_bound(void **state)
{
    (void)state;
    double worst = worst_duel(INFINITY);
    print_message("worst factor over the best schedule: %.2f\n", worst);
    assert_true(worst <= PROVEN_FACTOR);
}

static void the_bound_breaks_without_any_one_limit(void **state)
{
    (void)state;
    const struct part limits[] = {
        {"the deadline", {{&DEADLINE, ENDLESS}}},
        {"the limit on what it excuses", {{&EXCUSED, ENDLESS}}},
        {"the limit on earnings", {{&EARNINGS, ENDLESS}}},
        {"the limit on credit", {{&CREDIT, ENDLESS}}},
        {"the first trial", {{&FIRST_DEADLINE, ENDLESS}, {&FIRST_TRIAL, ENDLESS}}}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        switch_off(&limits[i]);
        double worst = worst_duel(PROVEN_FACTOR);
        switch_off(NULL);
        print_message("without %s: %.2f\n", limits[i].name, worst);
        assert_true(worst > PROVEN_FACTOR);
    }
}

/* The aim is no case above 2, or 4 without loads. It is missed rarely, so one in 200 may be. */
static void few_applications_lose_much_more_than_a_plain_rule(void **state)
{
    (void)state;
    struct tally tallies[HISTORIES] = {0};
    search(tallies);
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
        cmocka_unit_test(no_adversary_breaks_the_bound),
        cmocka_unit_test(the_bound_breaks_without_any_one_limit),
        cmocka_unit_test(few_applications_lose_much_more_than_a_plain_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
