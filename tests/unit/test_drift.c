/* The factors: their values under known drift, when they go to 1, and their bounds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <float.h>

#include "base/random.h"
#include "forecast/drift.h"

enum { RANKS = 16, STEPS = 20 };

struct job {
    double memory[FORECAST_MEMORY];
    struct drift_history histories[RANKS];
    double factors[RANKS];
    struct random random;
};

#define assert_near(value, expected, margin) assert_true(fabs((value) - (expected)) <= (margin))

/* Even ranks gain 1% of the mean in a step, and odd ranks lose it. */
static double steady_load(int rank, int step)
{
    return 1 + (rank % 2 ? -0.01 : 0.01) * step;
}

/* Of an even rank after STEPS of that: the next cycle's middle is 10.5 steps ahead. */
static const double steady_factor = 1 / (1 - 0.105);

static void drift_steadily(struct job *job, double unit)
{
    for (int rank = 0; rank < RANKS; rank++)
        for (int step = 0; step < STEPS; step++)
            drift_observe(&job->histories[rank], unit * steady_load(rank, step), 1);
}

static void aim(struct job *job, int ranks)
{
    double totals[DRIFT_TOTALS] = {0}, evidence[DRIFT_EVIDENCE] = {0};
    for (int rank = 0; rank < ranks; rank++) {
        job->factors[rank] = 1;
        drift_add_totals(&job->histories[rank], totals);
    }
    for (int rank = 0; rank < ranks; rank++)
        drift_add_evidence(&job->histories[rank], totals, evidence);
    drift_aim(job->memory, totals, evidence, job->histories, (size_t)ranks, false, job->factors);
}

/* Returns how far from 1 the factors are, at most. */
static double weigh(struct job *job)
{
    aim(job, RANKS);
    double furthest = 0;
    for (int rank = 0; rank < RANKS; rank++)
        furthest = fmax(furthest, fabs(job->factors[rank] - 1));
    return furthest;
}

static void remap(struct job *job)
{
    for (int rank = 0; rank < RANKS; rank++)
        drift_remapped(&job->histories[rank]);
}

static void train(struct job *job, int cycles)
{
    for (int cycle = 0; cycle < cycles; cycle++) {
        drift_steadily(job, 1);
        weigh(job);
        remap(job);
    }
}

static void test_steady_drift_is_aimed_at_from_the_first_cycle_in_any_unit(void **state)
{
    (void)state;
    for (int power = -60; power <= 60; power += 20) {
        struct job job = {0};
        for (int cycle = 0; cycle < 3; cycle++) {
            drift_steadily(&job, pow(10, power));
            weigh(&job);
            assert_near(job.factors[0], steady_factor, 1e-9);
            assert_near(job.factors[1], 1 / (1 + 0.105 / 2), 1e-9);
            remap(&job);
        }
    }
}

static void test_sums_over_steps_give_nearly_the_same_factors(void **state)
{
    (void)state;
    struct job job = {0};
    for (int rank = 0; rank < RANKS; rank++)
        for (int step = 0; step < STEPS; step += 2)
            drift_observe(&job.histories[rank], 2 * steady_load(rank, step + 1), 2);
    weigh(&job);
    assert_near(job.factors[0], steady_factor, 0.002);
}

static void test_a_remap_after_the_first_step_shortens_the_aim_little(void **state)
{
    (void)state;
    struct job job = {0};
    for (int rank = 0; rank < RANKS; rank++)
        drift_observe(&job.histories[rank], rank, 1);
    assert_near(weigh(&job), 0, 0);
    remap(&job);
    train(&job, 1);
    assert_near(job.factors[0], steady_factor, 0.04);
}

static void test_a_million_steps_lose_no_precision(void **state)
{
    (void)state;
    enum { MANY = 1000000 };
    struct job job = {0};
    for (int step = 0; step < MANY; step++) {
        drift_observe(&job.histories[0], 1 + 0.2 * step / MANY, 1);
        drift_observe(&job.histories[1], 1 - 0.2 * step / MANY, 1);
    }
    aim(&job, 2);
    assert_near(job.factors[0], 1 / 0.9, 1e-6);
}

static void test_without_relative_drift_factors_are_1(void **state)
{
    (void)state;
    struct job job = {0};
    train(&job, 5);
    assert_near(weigh(&job), 0, 0); /* no loads */
    for (int growth = 0; growth < 2; growth++) {
        train(&job, 5);
        for (int rank = 0; rank < RANKS; rank++)
            for (int step = 0; step < STEPS; step++)
                drift_observe(&job.histories[rank], 0.1 * rank * (1 + 0.1 * growth * step), 1);
        assert_near(weigh(&job), 0, 1e-9);
        remap(&job);
    }
}

static void test_a_lone_rank_gets_1(void **state)
{
    (void)state;
    struct job job = {0};
    drift_steadily(&job, 1);
    aim(&job, 1);
    assert_near(job.factors[0], 1, 0);
}

static void test_one_slow_step_is_no_trend(void **state)
{
    (void)state;
    for (int slow = 0; slow < STEPS; slow++) {
        struct job job = {0};
        train(&job, 5);
        for (int rank = 0; rank < RANKS; rank++)
            for (int step = 0; step < STEPS; step++)
                drift_observe(&job.histories[rank],
                              rank == 0 && step == slow ? 1e9 : steady_load(rank, step), 1);
        weigh(&job);
        assert_near(job.factors[0], steady_factor, 0.07);
        assert_near(job.factors[2], steady_factor, 0.01);
    }
}

typedef double next_load_fn(struct job *job, int rank, int cycle, int step, double load);

static double white_noise(struct job *job, int rank, int cycle, int step, double load)
{
    (void)rank, (void)cycle, (void)step, (void)load;
    return 1 + 0.1 * random_normal(&job->random);
}

static double random_walk(struct job *job, int rank, int cycle, int step, double load)
{
    (void)rank, (void)cycle, (void)step;
    return load + 0.03 * random_normal(&job->random);
}

static double reversing_drift(struct job *job, int rank, int cycle, int step, double load)
{
    (void)job, (void)load;
    return steady_load(rank + cycle, step);
}

/* As under a partitioner that deals the work out anew. */
static double reshuffled_drift(struct job *job, int rank, int cycle, int step, double load)
{
    (void)rank, (void)cycle;
    if (step == 0)
        return 1 + 0.01 * random_normal(&job->random);
    return 1 + (load - 1) * (step + 1) / step;
}

static void test_trust_is_lost_where_drift_does_not_persist_and_regained(void **state)
{
    (void)state;
    next_load_fn *const kinds[] = {white_noise, random_walk, reversing_drift, reshuffled_drift};
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        struct job job = {.random = {kind}};
        train(&job, 30);
        int aimed = 0;
        for (int cycle = 0; cycle < 80; cycle++) {
            for (int rank = 0; rank < RANKS; rank++) {
                double load = 1;
                for (int step = 0; step < STEPS; step++) {
                    load = kinds[kind](&job, rank, cycle, step, load);
                    drift_observe(&job.histories[rank], load, 1);
                }
            }
            aimed += weigh(&job) > 0 && cycle >= 30;
            remap(&job);
        }
        assert_in_range(aimed, 0, 2);
        train(&job, 20);
        assert_near(job.factors[0], steady_factor, 1e-6);
    }
}

static void test_what_is_learned_carries_over_to_the_next_job(void **state)
{
    (void)state;
    struct job taught = {0};
    for (int cycle = 0; cycle < 10; cycle++) {
        for (int rank = 0; rank < RANKS; rank++)
            for (int step = 0; step < STEPS; step++)
                drift_observe(&taught.histories[rank], steady_load(rank + cycle, step), 1);
        weigh(&taught);
        remap(&taught);
    }
    struct job next = {0};
    for (int slot = 0; slot < FORECAST_MEMORY; slot++)
        next.memory[slot] = taught.memory[slot];
    drift_steadily(&next, 1);
    assert_near(weigh(&next), 0, 0);
}

/* Loads hold for `period` steps, and the remap comes at the regrid that ends STEPS. */
static double factor_at_regrid(int period)
{
    struct job job = {0};
    for (int cycle = 0; cycle < 5; cycle++) {
        for (int rank = 0; rank < RANKS; rank++) {
            for (int step = 0; step < STEPS; step++) {
                int regridded = step - step % period;
                drift_observe(&job.histories[rank], steady_load(rank, regridded), 1);
                if ((step + 1) % period == 0)
                    drift_expect(&job.histories[rank], 1000 * steady_load(rank, step + 1));
            }
        }
        weigh(&job);
        remap(&job);
    }
    return job.factors[0];
}

static void test_coming_loads_are_aimed_past_only_as_far_as_they_will_change(void **state)
{
    (void)state;
    assert_near(factor_at_regrid(STEPS), 1, 0);
    assert_near(factor_at_regrid(STEPS / 2), 1, 0);
    for (int period = 1; period <= STEPS / 3; period++)
        if (STEPS % period == 0)
            assert_near(factor_at_regrid(period), 1 / (1 - 0.01 * (STEPS - period) / 2), 1e-6);
}

/* Work flows from the last rank to the first. Each starts a cycle at the inverse of its factor. */
static double lost_in_cycles(bool weighted)
{
    struct job job = {0};
    double lost = 0;
    double start[RANKS];
    for (int rank = 0; rank < RANKS; rank++)
        start[rank] = 1;
    for (int cycle = 0; cycle < 50; cycle++) {
        for (int step = 1; step <= STEPS; step++) {
            double most = 0;
            for (int rank = 0; rank < RANKS; rank++) {
                double load = start[rank] + 0.01 * step * ((rank == 0) - (rank == RANKS - 1));
                drift_observe(&job.histories[rank], load, 1);
                most = fmax(most, load);
            }
            lost += most - 1;
        }
        weigh(&job);
        double total = 0;
        for (int rank = 0; rank < RANKS; rank++)
            total += start[rank] = weighted ? 1 / job.factors[rank] : 1;
        for (int rank = 0; rank < RANKS; rank++)
            start[rank] *= RANKS / total;
        remap(&job);
    }
    return lost;
}

static void test_weights_more_than_halve_the_waiting_of_a_steady_flow(void **state)
{
    (void)state;
    assert_true(lost_in_cycles(true) < 0.5 * lost_in_cycles(false));
}

static double wild_finite(struct random *random)
{
    const double edges[] = {0, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 1};
    double size = random_below(random, 2) ? edges[random_below(random, 5)]
                                          : pow(10, 616 * random_uniform(random) - 308);
    return random_below(random, 4) ? size : -size;
}

static double wild(struct random *random)
{
    const double others[] = {NAN, INFINITY, -INFINITY, 0};
    return random_below(random, 4) ? wild_finite(random) : others[random_below(random, 4)];
}

static void weigh_wildly(struct job *job, int ranks)
{
    job->memory[random_below(&job->random, FORECAST_FIRST_KIND)] = wild_finite(&job->random);
    aim(job, ranks);
    for (int slot = 0; slot < FORECAST_MEMORY; slot++)
        assert_true(isfinite(job->memory[slot]));
    for (int rank = 0; rank < ranks; rank++)
        assert_true(job->factors[rank] >= DRIFT_MIN_FACTOR &&
                    job->factors[rank] <= DRIFT_MAX_FACTOR);
}

static void call_wildly(struct job *job, int ranks)
{
    const uint64_t counts[] = {0, 1, 1, 1, 2, 1000, UINT64_MAX};
    uint64_t steps = counts[random_below(&job->random, 7)];
    uint32_t call = random_below(&job->random, 10);
    for (int rank = 0; rank < ranks; rank++) {
        if (call < 6)
            drift_observe(&job->histories[rank], wild(&job->random), steps);
        else if (call == 6)
            drift_expect(&job->histories[rank], wild(&job->random));
    }
    if (call > 6)
        weigh_wildly(job, ranks);
    if (call > 7)
        remap(job);
}

static void test_nothing_unbounds_the_factors_or_spoils_a_profile_for_good(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct job job = {.random = {seed}};
        int ranks = 1 + (int)random_below(&job.random, RANKS);
        for (int call = 0; call < 100; call++)
            call_wildly(&job, ranks);
        remap(&job);
        train(&job, 30);
        assert_near(job.factors[0], steady_factor, 1e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_steady_drift_is_aimed_at_from_the_first_cycle_in_any_unit),
        cmocka_unit_test(test_sums_over_steps_give_nearly_the_same_factors),
        cmocka_unit_test(test_a_remap_after_the_first_step_shortens_the_aim_little),
        cmocka_unit_test(test_a_million_steps_lose_no_precision),
        cmocka_unit_test(test_without_relative_drift_factors_are_1),
        cmocka_unit_test(test_a_lone_rank_gets_1),
        cmocka_unit_test(test_one_slow_step_is_no_trend),
        cmocka_unit_test(test_trust_is_lost_where_drift_does_not_persist_and_regained),
        cmocka_unit_test(test_what_is_learned_carries_over_to_the_next_job),
        cmocka_unit_test(test_coming_loads_are_aimed_past_only_as_far_as_they_will_change),
        cmocka_unit_test(test_weights_more_than_halve_the_waiting_of_a_steady_flow),
        cmocka_unit_test(test_nothing_unbounds_the_factors_or_spoils_a_profile_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
