/* When the advisor leaves a job alone, and what makes it remap after all. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "advisor/advisor.h"

enum { STEPS = 500 };

/* Its steps take one second when balanced, and so does a remap. */
struct application {
    unsigned ranks;
    double noise;        /* the mean of each rank's delay in a step, which is exponential */
    double first, later; /* imbalances that the first mapping has, and all others */
    double drift;
    struct advisor_report extra; /* its delay, misweighted and crowded */
};

struct history {
    struct advisor_profile profile;
    struct random random;
    unsigned first_remap; /* of the latest job, or 0 */
};

static unsigned remaps_of(struct history *history, struct application application)
{
    struct advisor_job *job = advisor_job_create(&history->profile, &(struct advisor_options){0});
    unsigned remaps = history->first_remap = 0;
    for (unsigned step = 1, age = 0; step <= STEPS; step++) {
        struct advisor_report report = remaps == 0 ? application.extra : (struct advisor_report){0};
        report.has_loads = true;
        for (unsigned rank = 0; rank < application.ranks; rank++) {
            double load = 1 - application.noise * log(1 - random_uniform(&history->random));
            report.max = fmax(report.max, load);
            report.mean += load / application.ranks;
        }
        report.max +=
            (remaps == 0 ? application.first : application.later) + application.drift * age++;
        report.time = report.max;
        if (advisor_step(job, &report).remap) {
            advisor_remapped(job, 1);
            history->first_remap = remaps++ == 0 ? step : history->first_remap;
            age = 0;
        }
    }
    advisor_job_destroy(job);
    return remaps;
}

static int start(void **state)
{
    static struct history history;
    history = (struct history){.profile.table = qlearn_create(&advisor_params), .random = {1}};
    *state = &history;
    return history.profile.table == NULL;
}

static int finish(void **state)
{
    qlearn_destroy(((struct history *)*state)->profile.table);
    return 0;
}

static void noise_alone_gets_next_to_no_remaps_and_then_none(void **state)
{
    const struct application noisy[] = {{.ranks = 1024, .noise = 0.05},
                                        {.ranks = 1024, .noise = 0.01},
                                        {.ranks = 16, .noise = 0.05},
                                        {.ranks = 2, .noise = 0.03}};
    for (size_t i = 0; i < sizeof noisy / sizeof *noisy; i++) {
        assert_int_equal(finish(state) + start(state), 0);
        assert_in_range(remaps_of(*state, noisy[i]), 0, 2);
        for (int job = 0; job < 12; job++)
            assert_int_equal(remaps_of(*state, noisy[i]), 0);
    }
}

static const struct application HURT = {.ranks = 1, .first = 0.1, .later = 0.2};

static void learn_that_remaps_hurt(struct history *history)
{
    assert_in_range(remaps_of(history, HURT), 1, 6);
    assert_false(advisor_remaps_are_futile(history->profile.memory));
    assert_int_equal(remaps_of(history, HURT), 0);
    assert_true(advisor_remaps_are_futile(history->profile.memory));
}

static void a_job_that_looks_worse_is_remapped_after_all(void **state)
{
    struct history *history = *state;
    learn_that_remaps_hurt(history);
    assert_in_range(remaps_of(history, (struct application){.ranks = 1, .drift = 0.01}), 20, 50);
    assert_in_range(history->first_remap, 1, 40);
    assert_false(advisor_remaps_are_futile(history->profile.memory));
}

/* The first mapping looks as it always did, so only a trial can tell. */
static void a_balancer_that_was_mended_is_noticed(void **state)
{
    struct history *history = *state;
    const struct application mended = {.ranks = 1, .first = 0.1};
    learn_that_remaps_hurt(history);
    unsigned jobs = 0;
    while (jobs < 100 && remaps_of(history, mended) == 0)
        jobs++;
    assert_in_range(jobs, 10, 40);
    remaps_of(history, mended);
    assert_int_equal(remaps_of(history, mended), 1);
    assert_false(advisor_remaps_are_futile(history->profile.memory));
}

static void remaps_that_pay_are_never_called_futile(void **state)
{
    struct history *history = *state;
    for (int job = 0; job < 10; job++) {
        remaps_of(history, (struct application){.ranks = 16, .noise = 0.01, .drift = 0.002});
        assert_false(advisor_remaps_are_futile(history->profile.memory));
    }
}

static void better_weights_and_a_lack_of_room_overrule_what_was_learned(void **state)
{
    struct history *history = *state;
    struct application application = HURT;
    learn_that_remaps_hurt(history);
    application.extra.misweighted = 0.05;
    remaps_of(history, application);
    assert_in_range(history->first_remap, 20, 21);
    application.extra.crowded = true;
    remaps_of(history, application);
    assert_int_equal(history->first_remap, 1);
}

static void advice_that_arrives_late_is_given_early(void **state)
{
    struct application drifting = {.ranks = 1, .drift = 0.001};
    unsigned steps[2];
    for (unsigned late = 0; late < 2; late++) {
        assert_int_equal(finish(state) + start(state), 0);
        drifting.extra.delay = late ? 10 : 0;
        remaps_of(*state, drifting);
        steps[late] = ((struct history *)*state)->first_remap;
    }
    assert_in_range(steps[0] - steps[1], 5, 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(noise_alone_gets_next_to_no_remaps_and_then_none, start,
                                        finish),
        cmocka_unit_test_setup_teardown(a_job_that_looks_worse_is_remapped_after_all, start,
                                        finish),
        cmocka_unit_test_setup_teardown(a_balancer_that_was_mended_is_noticed, start, finish),
        cmocka_unit_test_setup_teardown(remaps_that_pay_are_never_called_futile, start, finish),
        cmocka_unit_test_setup_teardown(better_weights_and_a_lack_of_room_overrule_what_was_learned,
                                        start, finish),
        cmocka_unit_test_setup_teardown(advice_that_arrives_late_is_given_early, start, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
