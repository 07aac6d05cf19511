/* The root's side of the gathering, among made-up ranks and on a counted clock. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "gather/gathering.h"

enum { STEPS = 5000 };

/* Times are seconds. */
struct world {
    double step;
    double ranks;
    double spread;     /* of the ranks' times */
    double rise;       /* of the imbalance in a step, for ten steps in turn */
    double tree;       /* what a reduction takes while ranks compute */
    double round_trip; /* to the advisor */
    unsigned steps_between_asks;
};

static struct seen {
    struct world world;
    double clock, reduce_started_at;
    unsigned waits, reports, longest_delay;
    uint64_t reported_steps;
} seen;

static double now(void)
{
    return seen.clock;
}

static void start_reduce(struct group *group, const struct measurements *measured, bool waits)
{
    (void)group, (void)measured, (void)waits;
    seen.reduce_started_at = seen.clock;
}

static void finish_reduce(struct group *group, struct measurements *measured)
{
    (void)group;
    if (seen.clock > seen.reduce_started_at)
        seen.clock = greater(seen.clock, seen.reduce_started_at + seen.world.tree);
    struct statistic *time = &measured->of[MEASURED_TIME];
    time->sum = time->max - seen.world.spread;
    measured->of[MEASURED_END].ranks = seen.world.ranks;
}

static void broadcast(const struct group *group, void *bytes, size_t size)
{
    (void)group, (void)bytes, (void)size;
    seen.waits++;
}

static struct answer consult(void *advisor, const struct advisor_report *report, bool waits)
{
    (void)advisor;
    seen.clock += waits ? seen.world.round_trip : 0;
    seen.reports++;
    seen.reported_steps += report->steps;
    seen.longest_delay = (unsigned)greater(seen.longest_delay, (double)report->delay);
    return (struct answer){0};
}

static struct answer remapped(void *advisor, double cost)
{
    (void)advisor, (void)cost;
    return (struct answer){0};
}

/* Returns the share of time that was added. */
static double play(struct world world)
{
    seen = (struct seen){.world = world};
    struct group group = {.is_root = true,
                          .now = now,
                          .start_reduce = start_reduce,
                          .finish_reduce = finish_reduce,
                          .broadcast = broadcast};
    struct gathering gathering =
        gathering_start(&group, false, (struct reporter){.consult = consult, .remapped = remapped});
    for (unsigned step = 1; step <= STEPS; step++) {
        seen.clock += world.step;
        bool cannot_remap = world.steps_between_asks > 0 && step % world.steps_between_asks != 0;
        gathering_step(
            &gathering,
            &(struct step){1, world.step, 1, 1 - world.rise * (step % 10), seen.clock, false},
            (struct step_call){.cannot_remap = cannot_remap});
        if (world.rise > 0 && step % 10 == 9)
            gathering_remapped(&gathering, 0, false);
    }
    gathering_request(&gathering, REQUEST_CLOSE, &(struct measurements){0});
    assert_int_equal(seen.reported_steps, STEPS);
    return seen.clock / (STEPS * world.step) - 1;
}

static void ranks_in_lockstep_get_advice_on_each_step_at_once(void **state)
{
    (void)state;
    play((struct world){.step = 0.1, .ranks = 64});
    assert_int_equal(seen.reports, STEPS);
    assert_int_equal(seen.longest_delay, 0);
}

static void ranks_that_drift_apart_wait_only_at_the_first_step(void **state)
{
    (void)state;
    play((struct world){.step = 0.1, .ranks = 64, .spread = 0.01});
    assert_int_equal(seen.waits, 1);
    assert_int_equal(seen.longest_delay, 2);
}

static void a_steep_rise_is_worth_waiting_for(void **state)
{
    (void)state;
    play((struct world){.step = 0.1, .ranks = 64, .spread = 0.01, .rise = 0.08});
    assert_true(seen.waits > 0.9 * STEPS);
    play((struct world){.step = 0.1, .ranks = 64, .spread = 0.01, .rise = 0.01});
    assert_true(seen.waits < 0.01 * STEPS);
}

static void a_rare_step_that_may_remap_waits_for_its_advice(void **state)
{
    (void)state;
    play((struct world){.step = 0.1, .ranks = 64, .spread = 0.01, .steps_between_asks = 50});
    assert_int_equal(seen.waits, STEPS / 50);
    assert_int_equal(seen.longest_delay, 0);
}

static void the_window_grows_until_a_slow_tree_holds_nobody_up(void **state)
{
    (void)state;
    assert_true(play((struct world){.step = 0.1, .ranks = 1024, .spread = 0.01, .tree = 0.65}) <
                0.005);
    assert_in_range(seen.longest_delay, 14, 16);
}

static void slow_round_trips_are_made_more_rarely(void **state)
{
    (void)state;
    for (int micros = 20; micros < 400; micros *= 4)
        assert_true(play((struct world){.step = 0.001, .ranks = 2, .round_trip = 1e-6 * micros}) <
                    0.006);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_in_lockstep_get_advice_on_each_step_at_once),
        cmocka_unit_test(ranks_that_drift_apart_wait_only_at_the_first_step),
        cmocka_unit_test(a_steep_rise_is_worth_waiting_for),
        cmocka_unit_test(a_rare_step_that_may_remap_waits_for_its_advice),
        cmocka_unit_test(the_window_grows_until_a_slow_tree_holds_nobody_up),
        cmocka_unit_test(slow_round_trips_are_made_more_rarely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
