/* The advisor's contract on odd and wild input. How well it advises is in test_situations.c. */
#include <float.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "advisor/advisor.h"
#include "advisor/state.h"

static struct advisor_profile new_profile(void)
{
    return (struct advisor_profile){.table = qlearn_create(&advisor_params)};
}

static struct advisor_job *start(struct advisor_profile *profile, bool frozen)
{
    return advisor_job_create(profile,
                              &(struct advisor_options){.remap_cost = 2, .frozen = frozen});
}

static struct advisor_advice step(struct advisor_job *job, double max, double mean)
{
    return advisor_step(
        job, &(struct advisor_report){.time = max, .has_loads = true, .max = max, .mean = mean});
}

static uint64_t visits(const struct qlearn *table, uint32_t action)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < qlearn_pair_count(table); i++) {
        struct qlearn_entry entry = qlearn_entry_at(table, i);
        sum += entry.action == action ? entry.visits : 0;
    }
    return sum;
}

/* Drifts for 200 steps and remaps every `period`, whatever it is told. Returns remaps advised. */
static unsigned play_stubbornly(struct advisor_profile *profile, bool frozen, unsigned period)
{
    struct advisor_job *job = start(profile, frozen);
    unsigned advised = 0;
    for (unsigned i = 0; i < 200; i++) {
        advised += step(job, 1 + 0.02 * (i % period), 1).remap;
        if (i % period == period - 1)
            advisor_remapped(job, 2);
    }
    advisor_job_destroy(job);
    return advised;
}

static void it_learns_from_what_the_application_did(void **state)
{
    (void)state;
    struct advisor_profile deaf = new_profile(), eager = new_profile();
    assert_true(play_stubbornly(&deaf, false, 1000) > 100);
    assert_true(visits(deaf.table, ADVISOR_STAY) > 0);
    assert_int_equal(visits(deaf.table, ADVISOR_REMAP), 0);

    assert_int_equal(play_stubbornly(&eager, false, 4), 0);
    /* All 50 but the first, which sets the standard, and the last, whose result is never seen. */
    assert_int_equal(visits(eager.table, ADVISOR_REMAP), 48);
    qlearn_destroy(deaf.table);
    qlearn_destroy(eager.table);
}

static void a_frozen_job_leaves_the_table_alone(void **state)
{
    (void)state;
    struct advisor_profile profile = new_profile();
    assert_true(play_stubbornly(&profile, true, 50) > 0);
    assert_int_equal(qlearn_pair_count(profile.table), 0);
    qlearn_destroy(profile.table);
}

static void balanced_and_empty_loads_are_never_remapped(void **state)
{
    (void)state;
    const double loads[][2] = {{0, 0}, {1, 1}, {1, 1 + DBL_EPSILON}};
    for (size_t i = 0; i < sizeof loads / sizeof *loads; i++) {
        struct advisor_profile profile = new_profile();
        struct advisor_job *job = start(&profile, false);
        for (int steps = 0; steps < 2000; steps++)
            assert_false(step(job, loads[i][0], loads[i][1]).remap);
        assert_true(advisor_summary(job).imbalance_time == 0);
        advisor_job_destroy(job);
        qlearn_destroy(profile.table);
    }
}

static void a_remap_before_any_step_is_counted_and_teaches_nothing(void **state)
{
    (void)state;
    struct advisor_profile profile = new_profile(), untouched = {0};
    struct advisor_job *job = start(&profile, false);
    advisor_remapped(job, 3);
    advisor_remapped(job, 4);
    assert_false(advisor_query(job).remap);
    assert_int_equal(advisor_summary(job).remaps, 2);
    assert_true(advisor_summary(job).remap_time == 7);
    advisor_job_destroy(job);
    assert_int_equal(qlearn_pair_count(profile.table), 0);
    assert_memory_equal(profile.memory, untouched.memory, sizeof profile.memory);
    qlearn_destroy(profile.table);
}

static void a_state_is_one_level_on_each_axis(void **state)
{
    (void)state;
    uint64_t states = 1;
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++)
        states *= advisor_axes[axis].levels;
    assert_int_equal(advisor_state_announced(INFINITY), states - 1);
    for (uint64_t number = 0; number < states; number++) {
        unsigned levels[ADVISOR_AXES];
        for (unsigned axis = 0; axis < ADVISOR_AXES; axis++)
            levels[axis] = advisor_state_level(number, axis);
        assert_int_equal(advisor_state(levels), number);
    }
}

static struct advisor_job *start_after_even_steps(struct advisor_profile *profile,
                                                  struct advisor_options options, int steps)
{
    struct advisor_job *job = advisor_job_create(profile, &options);
    while (steps-- > 0)
        step(job, 1, 1);
    return job;
}

static void coming_loads_are_weighed_until_the_next_ask(void **state)
{
    (void)state;
    const struct {
        int steps;
        unsigned steps_to_next;
        bool remap;
    } cases[] = {{10, 1000, true}, {10, 2, false}, {0, 1000, true}, {0, 2, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct advisor_profile profile = new_profile();
        struct advisor_job *job = start_after_even_steps(
            &profile, (struct advisor_options){.frozen = true}, cases[i].steps);
        struct advisor_ask ask = {.has_loads = true,
                                  .max = 1.5,
                                  .mean = 1,
                                  .steps_to_next = cases[i].steps_to_next,
                                  .has_cost = true,
                                  .remap_cost = 20};
        assert_int_equal(advisor_ask(job, &ask).remap, cases[i].remap);
        advisor_job_destroy(job);
        qlearn_destroy(profile.table);
    }
}

/* Such cycles lose nothing, since each remap comes before the loss. */
static void announced_losses_earn_their_remaps(void **state)
{
    (void)state;
    struct advisor_profile profile = new_profile();
    struct advisor_job *job = start(&profile, false);
    struct advisor_ask regrid = {.has_loads = true, .max = 1.3, .mean = 1, .steps_to_next = 10};
    for (int regrids = 0; regrids < 50; regrids++) {
        for (int steps = 0; steps < 10; steps++)
            step(job, 1, 1);
        assert_true(advisor_ask(job, &regrid).remap);
        advisor_remapped(job, 2);
    }
    advisor_job_destroy(job);
    qlearn_destroy(profile.table);
}

static void plans_that_gain_nothing_are_tried_ever_less_often(void **state)
{
    (void)state;
    struct advisor_profile profile = new_profile();
    struct advisor_job *job = start(&profile, false);
    unsigned tries = 0;
    for (int steps = 0; steps < 1000; steps++) {
        struct advisor_ask plan = {.has_plan = true, .planned_max = 1.3, .planning_time = 0.5};
        if (step(job, 1.3, 1).remap) {
            assert_false(advisor_ask(job, &plan).remap);
            tries++;
        }
    }
    assert_in_range(tries, 1, 50);
    assert_true(advisor_summary(job).remap_time == 0.5 * tries);
    advisor_job_destroy(job);
    qlearn_destroy(profile.table);
}

static void the_reason_says_when_a_limit_overrules_the_table(void **state)
{
    (void)state;
    for (uint32_t favoured = 0; favoured < ADVISOR_ACTIONS; favoured++) {
        struct advisor_profile profile = new_profile();
        for (uint64_t number = 0; number <= advisor_state_announced(INFINITY); number++)
            qlearn_update(profile.table,
                          &(struct qlearn_transition){number, favoured, -1000, QLEARN_ABSORBING,
                                                      QLEARN_ALL_ACTIONS});
        struct advisor_job *job = start(&profile, true);
        unsigned overruled = 0;
        for (int steps = 0, age = 0; steps < 1000; steps++) {
            struct advisor_advice advice = step(job, 1 + 0.004 * age++, 1);
            bool by_limit = strncmp(advice.reason, "limit: ", strlen("limit: ")) == 0;
            assert_int_equal(by_limit, advice.remap != (favoured == ADVISOR_REMAP));
            overruled += by_limit;
            if (advice.remap) {
                advisor_remapped(job, 2);
                age = 0;
            }
        }
        assert_true(overruled > 10);
        advisor_job_destroy(job);
        qlearn_destroy(profile.table);
    }
}

static void rules_are_read_in_any_case_and_named_one_way(void **state)
{
    (void)state;
    const char *const names[][2] = {{"Never", "never"},
                                    {"own", "own"},
                                    {"EVERY:010", "every:10"},
                                    {"threshold:5:1.10", "threshold:5:1.1"},
                                    {"threshold:5:2", "threshold:5:2"},
                                    {"threshold:1:1.005", "threshold:1:1.005"},
                                    {"sar", "sar"}};
    const char *const wrong[] = {
        "",         "every",       "every:0",         "every:-1",        "every:3x",
        "sar:1",    "threshold:5", "threshold:5:0.9", "threshold:5:1,1", "threshold:5:1.",
        "nevermore"};
    struct remap_rule rule;
    char name[RULE_NAME_SIZE];
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_true(rule_parse(names[i][0], &rule));
        rule_name(&rule, name);
        assert_string_equal(name, names[i][1]);
    }
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_false(rule_parse(wrong[i], &rule));
}

/* `stored` is the remap cost of a profile whose cycles took 40 steps and lost 2. */
static double encoding_1(const void *stored, const char *name)
{
    const struct {
        const char *name;
        double value;
    } memory[] = {{"cycles", 25},
                  {"cycle_steps", 40},
                  {"cycle_loss", 2},
                  {"cost", *(const double *)stored},
                  {"run_steps", 700}};
    for (size_t i = 0; i < sizeof memory / sizeof *memory; i++)
        if (strcmp(name, memory[i].name) == 0)
            return memory[i].value;
    return 0;
}

static void an_upgrade_keeps_sound_findings_and_drops_spoiled_ones(void **state)
{
    (void)state;
    double memory[ADVISOR_MEMORY], found[FINDINGS];
    advisor_load_memory(memory, 1, encoding_1, &(double){4});
    memory_recall(memory, found);
    assert_true(found[FOUND_REMAP_COST] == 4 && memory[MEMORY_JOB_STEPS] == 700);
    assert_float_equal(found[FOUND_MARGIN] * sqrt(4), (2 + 4) / 40.0, 1e-6);

    advisor_load_memory(memory, 1, encoding_1, &(double){360000});
    memory_recall(memory, found);
    assert_true(found[FOUND_CYCLES] == 0 && memory[MEMORY_JOB_STEPS] == 700);
}

/* Steps stall while the loads stay small, as when most of a step is not timed. */
static void the_summary_keeps_to_what_loads_and_times_allow(void **state)
{
    (void)state;
    struct advisor_profile profile = new_profile();
    struct advisor_job *job = start(&profile, false);
    for (int steps = 1; steps <= 100; steps++) {
        advisor_step(job,
                     &(struct advisor_report){.time = steps % 10 > 4 || steps % 10 == 0 ? 500 : 2,
                                              .has_loads = true,
                                              .max = 1.5,
                                              .mean = 1});
        if (steps % 10 == 0)
            advisor_remapped(job, 2);
    }
    struct advisor_summary summary = advisor_summary(job);
    assert_float_equal(summary.imbalance_before, 0.5, 1e-6);
    assert_float_equal(summary.imbalance_time, 50, 1e-6);
    assert_float_equal(summary.unexplained_time, summary.step_time - 150, 1e-2);

    /* Neighbours absorbed most of this one. */
    advisor_step(job,
                 &(struct advisor_report){.time = 1.1, .has_loads = true, .max = 2, .mean = 1});
    assert_float_equal(advisor_summary(job).imbalance_time, 50.1, 1e-4);
    advisor_job_destroy(job);
    qlearn_destroy(profile.table);
}

static double wild(struct random *random)
{
    static const double extremes[] = {0, DBL_TRUE_MIN, DBL_MIN, 1.8e9, DBL_MAX};
    switch (random_below(random, 4)) {
    case 0:
        return extremes[random_below(random, sizeof extremes / sizeof *extremes)];
    case 1:
        return pow(10, 600 * random_uniform(random) - 300);
    default:
        return 1 + random_uniform(random);
    }
}

static void ask_wildly(struct advisor_job *job, struct random *random)
{
    struct advisor_ask ask = {.steps_to_next =
                                  random_below(random, 2) * (random_bits(random) >> 20)};
    ask.has_loads = random_below(random, 2);
    ask.has_cost = random_below(random, 2);
    ask.has_plan = random_below(random, 2);
    double *amounts[] = {&ask.max, &ask.mean, &ask.remap_cost, &ask.planned_max,
                         &ask.planning_time};
    for (size_t i = 0; i < sizeof amounts / sizeof *amounts; i++)
        *amounts[i] = wild(random);
    struct advisor_advice advice = advisor_ask(job, &ask);
    assert_true(isfinite(advice.q[ADVISOR_STAY]) && isfinite(advice.q[ADVISOR_REMAP]));
}

static void play_wildly(struct advisor_profile *profile, struct random *random)
{
    struct advisor_options options = {.unit =
                                          random_below(random, 2) ? ADVISOR_WORK : ADVISOR_SECONDS};
    options.remap_cost = wild(random);
    struct advisor_job *job = advisor_job_create(profile, &options);
    for (uint32_t steps = random_below(random, 200); steps > 0; steps--) {
        struct advisor_report report = {.has_loads = random_below(random, 4) > 0};
        report.steps = random_below(random, 8) ? 0 : random_bits(random) >> 20;
        report.cannot_remap = random_below(random, 4) == 0;
        report.time = wild(random);
        report.max = wild(random);
        report.mean = wild(random);
        struct advisor_advice advice = advisor_step(job, &report);
        assert_true(isfinite(advice.q[ADVISOR_STAY]) && isfinite(advice.q[ADVISOR_REMAP]));
        while (random_below(random, 4) == 0)
            ask_wildly(job, random);
        while (random_below(random, 8) == 0)
            advisor_remapped(job, wild(random));
    }
    struct advisor_summary summary = advisor_summary(job);
    assert_true(isfinite(summary.step_time + summary.imbalance_time + summary.remap_time));
    assert_true(isfinite(summary.imbalance_before + summary.imbalance_after));
    assert_true(0 <= summary.residual_time && summary.residual_time <= summary.imbalance_time &&
                summary.imbalance_time <= summary.step_time);
    advisor_job_destroy(job);
}

/* Half of the profiles begin with a wild memory, as an import may leave it. */
static void no_reports_wipe_a_table_or_leave_numbers_that_cannot_be_stored(void **state)
{
    (void)state;
    struct random random = {1};
    for (int trial = 0; trial < 1000; trial++) {
        struct advisor_profile profile = new_profile();
        for (size_t slot = 0; slot < ADVISOR_MEMORY && trial % 2; slot++) {
            double sign = random_below(&random, 4) ? 1 : -1;
            profile.memory[slot] = sign * wild(&random);
        }
        for (int run = 0; run < 4; run++) {
            play_wildly(&profile, &random);
            for (size_t slot = 0; slot < ADVISOR_MEMORY; slot++)
                assert_true(isfinite(profile.memory[slot]));
        }
        assert_int_equal(qlearn_header(profile.table).sigma, 0);
        qlearn_destroy(profile.table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_learns_from_what_the_application_did),
        cmocka_unit_test(a_frozen_job_leaves_the_table_alone),
        cmocka_unit_test(balanced_and_empty_loads_are_never_remapped),
        cmocka_unit_test(a_remap_before_any_step_is_counted_and_teaches_nothing),
        cmocka_unit_test(a_state_is_one_level_on_each_axis),
        cmocka_unit_test(coming_loads_are_weighed_until_the_next_ask),
        cmocka_unit_test(announced_losses_earn_their_remaps),
        cmocka_unit_test(plans_that_gain_nothing_are_tried_ever_less_often),
        cmocka_unit_test(the_reason_says_when_a_limit_overrules_the_table),
        cmocka_unit_test(rules_are_read_in_any_case_and_named_one_way),
        cmocka_unit_test(an_upgrade_keeps_sound_findings_and_drops_spoiled_ones),
        cmocka_unit_test(the_summary_keeps_to_what_loads_and_times_allow),
        cmocka_unit_test(no_reports_wipe_a_table_or_leave_numbers_that_cannot_be_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
