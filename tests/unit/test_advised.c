/* The calls that a simulated application makes, counted on their way to the real advisor. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/models/model.h"
#include "sim/score/advised.h"

enum { STEPS = 200, PERIOD = 10 };

static struct call_counts {
    uint64_t planned_steps, steps_without_remap, asks, steps_to_next, weights, late_reports;
} calls;

/* The linker's --wrap chooses these names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(advisor_job_create) __real_advisor_job_create;
__typeof__(advisor_step) __real_advisor_step;
__typeof__(advisor_ask) __real_advisor_ask;
__typeof__(advisor_expect_weights) __real_advisor_expect_weights;

struct advisor_job *__wrap_advisor_job_create(struct advisor_profile *profile,
                                              const struct advisor_options *options)
{
    calls = (struct call_counts){.planned_steps = options->steps};
    return __real_advisor_job_create(profile, options);
}

struct advisor_advice __wrap_advisor_step(struct advisor_job *job,
                                          const struct advisor_report *report)
{
    calls.steps_without_remap += report->cannot_remap ? report->steps : 0;
    calls.late_reports += report->delay > 0;
    return __real_advisor_step(job, report);
}

struct advisor_advice __wrap_advisor_ask(struct advisor_job *job, const struct advisor_ask *ask)
{
    calls.asks++;
    calls.steps_to_next = ask->steps_to_next;
    return __real_advisor_ask(job, ask);
}

void __wrap_advisor_expect_weights(struct advisor_job *job)
{
    calls.weights++;
    __real_advisor_expect_weights(job);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void drift(struct scene *scene)
{
    scene_drift(scene, 3, 0.003);
}

/* Returns the number of remaps, which is not 0. */
static size_t play(size_t remap_period, struct advised_options options)
{
    struct workload_model model = {.paint = drift,
                                   .steps = STEPS,
                                   .ranks = 4,
                                   .side = 16,
                                   .step_seconds = 1,
                                   .remap_period = remap_period};
    struct job *job = model_job_create(&model, 1);
    struct advisor_profile profile = {0};
    size_t remaps = play_advised(&(struct play){job, .remap_cost = 1}, &profile, options).remaps;
    qlearn_destroy(profile.table);
    model_job_destroy(job);
    assert_true(remaps > 0);
    return remaps;
}

static void a_plain_loop_tells_only_its_length(void **state)
{
    (void)state;
    play(1, (struct advised_options){0});
    assert_memory_equal(&calls, &(struct call_counts){.planned_steps = STEPS}, sizeof calls);
}

static void each_possible_remap_is_asked_about(void **state)
{
    (void)state;
    play(PERIOD, (struct advised_options){0});
    assert_int_equal(calls.steps_without_remap, STEPS);
    assert_int_equal(calls.asks, STEPS / PERIOD - 1);
    assert_int_equal(calls.steps_to_next, PERIOD);
}

static void basic_calls_tell_neither(void **state)
{
    (void)state;
    play(PERIOD, (struct advised_options){.basic_calls = true});
    assert_memory_equal(&calls, &(struct call_counts){0}, sizeof calls);
}

static void each_weighted_remap_is_announced(void **state)
{
    (void)state;
    size_t remaps = play(1, (struct advised_options){.weights = true});
    assert_int_equal(calls.weights, remaps);
}

static void ranks_that_wait_only_for_neighbours_get_their_advice_late(void **state)
{
    (void)state;
    size_t remaps = play(1, (struct advised_options){.neighbours = true});
    assert_true(calls.late_reports > STEPS / 4);
    assert_true(calls.steps_without_remap >= remaps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_loop_tells_only_its_length),
        cmocka_unit_test(each_possible_remap_is_asked_about),
        cmocka_unit_test(basic_calls_tell_neither),
        cmocka_unit_test(each_weighted_remap_is_announced),
        cmocka_unit_test(ranks_that_wait_only_for_neighbours_get_their_advice_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
