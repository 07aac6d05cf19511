/* The search for the best schedule, against trying every schedule, and the rules it scores. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sim/models/model.h"
#include "sim/score/hindsight.h"

enum { SHORT_RUN = 13, LONG_RUN = 4000 };

static struct outcome play_schedule(const struct run *run, double remap_cost, const bool *schedule)
{
    return policy_play_schedule(schedule, run, remap_cost, NULL);
}

static void assert_close(double a, double b)
{
    assert_true(fabs(a - b) <= 1e-9 * fabs(b));
}

static void rush(struct scene *scene)
{
    scene_drift(scene, 3, 0.05);
}

static void crawl(struct scene *scene)
{
    scene_drift(scene, 3, 0.0002);
}

static struct run *make_run(void (*paint)(struct scene *scene), size_t steps, uint64_t seed)
{
    struct workload_model model = {.paint = paint,
                                   .steps = steps,
                                   .ranks = 4,
                                   .side = 16,
                                   .step_seconds = 1,
                                   .jitter = 0.02,
                                   .remap_error = 0.03,
                                   .migration = (double)(seed % 2),
                                   .remap_period = seed % 6};
    return model_run_create(&model, seed);
}

static void best_is_the_least_of_all_schedules(void **state)
{
    (void)state;
    size_t remaps = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct run *run = make_run(rush, SHORT_RUN, seed);
        double remap_cost = 0.02 * (double)seed, least = INFINITY;
        bool schedule[SHORT_RUN];
        for (unsigned bits = 0; bits < 1U << (SHORT_RUN - 1); bits++) {
            for (size_t step = 0; step < SHORT_RUN; step++)
                schedule[step] = bits >> step & 1;
            least = fmin(least, play_schedule(run, remap_cost, schedule).lost);
        }
        struct hindsight hindsight;
        hindsight_search(run, remap_cost, hindsight_width(run), &hindsight, schedule, NULL);
        assert_true(hindsight.exact);
        assert_close(hindsight.best.lost, least);
        assert_close(play_schedule(run, remap_cost, schedule).lost, least);
        assert_int_equal(play_schedule(run, remap_cost, schedule).remaps, hindsight.best.remaps);
        remaps += hindsight.best.remaps;
        model_run_destroy(run);
    }
    assert_true(remaps > 24);
}

static void each_setting_scores_as_when_played_alone(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct run *run = make_run(rush, 300, seed);
        struct hindsight hindsight;
        hindsight_search(run, 0.7, 4, &hindsight, NULL, NULL);
        for (size_t i = 0; i < HINDSIGHT_SETTINGS; i++) {
            struct outcome outcome = policy_play_rule(hindsight_setting(i), run, 0.7, NULL);
            assert_close(hindsight.settings[i].lost, outcome.lost);
            assert_int_equal(hindsight.settings[i].remaps, outcome.remaps);
            assert_true(hindsight.best.lost <= outcome.lost * (1 + 1e-9));
        }
        model_run_destroy(run);
    }
}

static void a_narrow_search_comes_close(void **state)
{
    (void)state;
    static const double costs[] = {0.1, 3, 50};
    static bool schedule[LONG_RUN];
    struct run *run = make_run(crawl, LONG_RUN, 0);
    for (size_t i = 0; i < sizeof costs / sizeof *costs; i++) {
        struct hindsight exact, narrow;
        hindsight_search(run, costs[i], LONG_RUN, &exact, NULL, NULL);
        hindsight_search(run, costs[i], HINDSIGHT_NARROW_WIDTH, &narrow, schedule, NULL);
        print_message("remap cost %g: narrow / exact %.4f\n", costs[i],
                      narrow.best.lost / exact.best.lost);
        assert_true(exact.exact && !narrow.exact);
        assert_close(play_schedule(run, costs[i], schedule).lost, narrow.best.lost);
        assert_true(narrow.best.lost <= 1.05 * exact.best.lost);
    }
    model_run_destroy(run);
}

/* The n-th step after a remap waits n seconds. */
static struct load ramp(const struct run *run, size_t mapping, size_t step)
{
    (void)run;
    return (struct load){(double)(step - mapping + 1), 0};
}

static void the_rules_remap_where_their_formulas_say(void **state)
{
    (void)state;
    static const double zeros[41];
    struct run run = {
        .steps = 41, .balanced = zeros, .overhead = zeros, .remap_period = 1, .busy = ramp};

    /* 1 + 2 + 3 + 4 reaches 10 in the fourth step; n * n - n * (n + 1) / 2 does in the fifth. */
    struct outcome outcome =
        policy_play_rule((struct remap_rule){.kind = RULE_MENON}, &run, 10, NULL);
    assert_int_equal(outcome.remaps, 10);
    assert_close(outcome.lost, 10 * (10 + 10) + 1);
    outcome = policy_play_rule((struct remap_rule){.kind = RULE_SAR}, &run, 10, NULL);
    assert_int_equal(outcome.remaps, 8);
    assert_close(outcome.lost, 8 * (15 + 10) + 1);

    /* Intervals end after steps 10, 20, 30 and 40, and a remap waits for the next chance. */
    struct step_record timeline[41];
    run.remap_period = 4;
    policy_play_rule((struct remap_rule){.kind = RULE_EVERY, .interval = 10}, &run, 10, timeline);
    for (size_t steps = 1; steps <= 41; steps++)
        assert_int_equal(timeline[steps - 1].remap,
                         steps == 12 || steps == 20 || steps == 32 || steps == 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(best_is_the_least_of_all_schedules),
        cmocka_unit_test(each_setting_scores_as_when_played_alone),
        cmocka_unit_test(a_narrow_search_comes_close),
        cmocka_unit_test(the_rules_remap_where_their_formulas_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
