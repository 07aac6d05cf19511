/* Downsampling keeps a job's totals, at every length. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <float.h>
#include <stdlib.h>

#include "daemon/state/series.h"

static void assert_totals(const struct series *series, uint64_t steps, double time, int remaps)
{
    struct store_job job;
    series_copy(series, &job);
    assert_int_equal(job.point_count, (steps + job.stride - 1) / job.stride);
    assert_true(job.point_count <= STORE_SERIES_POINTS);
    assert_true(job.stride == 1 || job.point_count > STORE_SERIES_POINTS / 2);
    double time_found = 0, remaps_found = 0;
    for (size_t i = 0; i < job.point_count; i++) {
        uint64_t left = steps - i * job.stride;
        time_found += job.points[i].time * (double)(left < job.stride ? left : job.stride);
        remaps_found += job.points[i].remaps;
    }
    assert_true(fabs(time_found - time) <= 1e-5 * time);
    assert_int_equal((int)remaps_found, remaps);
}

static void test_totals_are_kept(void **state)
{
    (void)state;
    struct random random = {1};
    struct series series = {0};
    double total = 0;
    int remaps = 0;
    for (uint64_t steps = 0; steps < 5000; steps++) {
        assert_totals(&series, steps, total, remaps);
        double time = random_uniform(&random);
        series_add_steps(&series, 1, time, time / 2);
        total += time;
        if (time > 0.9) {
            series_add_remap(&series);
            remaps++;
        }
    }
    series_free(&series);
}

static void test_a_report_of_many_steps_is_spread_over_them(void **state)
{
    (void)state;
    struct series series = {0};
    uint64_t steps = 0;
    for (uint64_t count = 1; count < UINT64_C(1) << 52; count = 3 * count + 1) {
        series_add_steps(&series, count, 0.5 * (double)count, 0);
        steps += count;
        assert_totals(&series, steps, 0.5 * (double)steps, 0);
    }
    series_free(&series);
}

static void test_extreme_values_stay_finite_and_not_negative(void **state)
{
    (void)state;
    struct series series = {0};
    for (int i = 0; i < 1000; i++)
        series_add_steps(&series, 1, DBL_MAX, i % 2 ? -1 : NAN);
    struct store_job job;
    series_copy(&series, &job);
    for (size_t i = 0; i < job.point_count; i++)
        assert_true(job.points[i].time == FLT_MAX && job.points[i].imbalance == 0);
    series_free(&series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_totals_are_kept),
        cmocka_unit_test(test_a_report_of_many_steps_is_spread_over_them),
        cmocka_unit_test(test_extreme_values_stay_finite_and_not_negative),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
