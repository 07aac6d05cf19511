/* How many short steps the library gathers into a report. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/limits.h"
#include "lib/schedule.h"

/* Powers of two, so that the lengths are exact: about 61 µs and 31 µs. */
static const double STEP = 0x1p-14;
static const double EXCHANGE = 0x1p-15;
enum { AFFORDABLE = 50, WIDEST = 409 };

/* The share of the time that is lost to waiting, or a negative number for no loads. */
typedef double waiting_at(int report);

static unsigned settled_length(double step, waiting_at *waiting)
{
    struct schedule schedule = schedule_start(0);
    for (int i = 0; i < 200; i++) {
        double time = step * schedule.length;
        struct advisor_report report = {.steps = schedule.length,
                                        .time = time,
                                        .has_loads = waiting(i) >= 0,
                                        .max = time,
                                        .mean = time * (1 - waiting(i))};
        schedule_note_cost(&schedule, EXCHANGE);
        schedule_note_steps(&schedule, &report, true);
    }
    return schedule.length;
}

static double steady(int report)
{
    (void)report;
    return 0.3;
}

static double unknown(int report)
{
    (void)report;
    return -1;
}

static double jumping(int report)
{
    return report % 8 == 0 ? 0.4 : 0;
}

static double jumping_at_the_end(int report)
{
    return report < 190 ? 0 : jumping(report);
}

static double rising_slowly(int report)
{
    return 0.02 * (report % 4);
}

static void a_steady_imbalance_is_reported_as_rarely_as_the_limits_allow(void **state)
{
    (void)state;
    assert_int_equal(settled_length(STEP, steady), WIDEST);
    assert_int_equal(settled_length(STEP / 16, steady), MOST_GATHERED_STEPS);
    assert_int_equal(settled_length(LONG_STEP, steady), 1);
}

static void jumps_and_unknown_loads_are_reported_as_often_as_is_affordable(void **state)
{
    (void)state;
    assert_in_range(settled_length(STEP, jumping), AFFORDABLE, AFFORDABLE + 1);
    assert_in_range(settled_length(STEP, unknown), AFFORDABLE, AFFORDABLE + 1);
}

static void one_jump_shortens_the_reports(void **state)
{
    (void)state;
    assert_in_range(settled_length(STEP, jumping_at_the_end), AFFORDABLE, WIDEST / 3);
}

/* With a rise of 0.015 in each report, the best spacing is 2 * EXCHANGE / 0.015: 67 steps. */
static void a_slow_rise_gets_the_spacing_that_loses_least(void **state)
{
    (void)state;
    assert_in_range(settled_length(STEP, rising_slowly), 60, 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_imbalance_is_reported_as_rarely_as_the_limits_allow),
        cmocka_unit_test(jumps_and_unknown_loads_are_reported_as_often_as_is_affordable),
        cmocka_unit_test(one_jump_shortens_the_reports),
        cmocka_unit_test(a_slow_rise_gets_the_spacing_that_loses_least),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
