/* The advisor's contract on odd and wild input. How well it advises is in test_situations.c. */
#include <float.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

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

static void play_wildly(struct advisor_profile *profile, struct random *random)
{
    struct advisor_options options = {.unit =
                                          random_below(random, 2) ? ADVISOR_WORK : ADVISOR_SECONDS};
    options.remap_cost = wild(random);
    struct advisor_job *job = advisor_job_create(profile, &options);
    for (uint32_t steps = random_below(random, 200); steps > 0; steps--) {
        struct advisor_report report = {.has_loads = random_below(random, 4) > 0};
        report.time = wild(random);
        report.max = wild(random);
        report.mean = wild(random);
        struct advisor_advice advice = advisor_step(job, &report);
        assert_true(isfinite(advice.q[ADVISOR_STAY]) && isfinite(advice.q[ADVISOR_REMAP]));
        while (random_below(random, 8) == 0)
            advisor_remapped(job, wild(random));
    }
    struct advisor_summary summary = advisor_summary(job);
    assert_true(isfinite(summary.step_time + summary.imbalance_time + summary.remap_time));
    assert_true(summary.imbalance_time >= 0);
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
        cmocka_unit_test(no_reports_wipe_a_table_or_leave_numbers_that_cannot_be_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
