/* What a job learns from counts: in closed loops, on odd and wild input, and spread over a group.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "../../bench/weights/codes.h"
#include "base/random.h"

enum { MOST_RANKS = 1024, CYCLE = 12 };

#define assert_near(value, expected, margin) assert_true(fabs((value) - (expected)) <= (margin))

/* Jobs whose counts are random, whatever the weights */

struct job {
    struct forecast_job *forecast;
    struct forecast_kinds kinds;
    size_t ranks;
    struct random random;
    double costs[FORECAST_KINDS], overhead, noise, stalls;
    double extra[MOST_RANKS]; /* each rank's slowness, less 1 */
    double loads[MOST_RANKS], counts[MOST_RANKS * FORECAST_KINDS], factors[MOST_RANKS];
    struct forecast_news news;
};

/* Starts from the memory of the job that had the struct before. */
static void open_job(struct job *job, const char *kinds, size_t ranks, const double *most)
{
    forecast_job_destroy(job->forecast);
    assert_null(forecast_parse_kinds(&job->kinds, kinds, most));
    job->forecast = forecast_job_create(&(struct forecast_group){0}, &job->kinds, job->news.memory);
    assert_true(forecast_job_resize(job->forecast, job->ranks = ranks));
}

static int set_up(void **state)
{
    struct job *job = *state = calloc(1, sizeof *job);
    if (job)
        *job = (struct job){.costs = {4e-6, 1e-6, 2e-6}, .noise = 0.03};
    return !job;
}

static int tear_down(void **state)
{
    forecast_job_destroy(((struct job *)*state)->forecast);
    free(*state);
    return 0;
}

static void shuffle_counts(struct job *job)
{
    for (size_t i = 0; i < job->ranks * job->kinds.count; i++)
        job->counts[i] = 200 + 1000 * random_uniform(&job->random);
}

static void run_steps(struct job *job, int steps)
{
    unsigned kinds = job->kinds.count;
    for (int step = 0; step < steps; step++) {
        for (size_t rank = 0; rank < job->ranks; rank++)
            job->loads[rank] =
                (job->overhead + dot(job->costs, &job->counts[rank * kinds], kinds)) *
                (1 + job->extra[rank]) * exp(job->noise * random_normal(&job->random)) *
                (random_uniform(&job->random) < job->stalls ? 5 : 1);
        forecast_job_step(job->forecast, job->loads, job->counts, 1);
    }
}

static struct forecast_weights weigh(struct job *job)
{
    struct forecast_weights weights = forecast_job_weights(job->forecast, true, job->factors);
    double news[FORECAST_NEWS];
    forecast_job_news(job->forecast, news);
    memcpy(&job->news, news, sizeof news);
    for (size_t i = 0; i < FORECAST_NEWS; i++)
        assert_true(isfinite(news[i]));
    for (size_t rank = 0; rank < job->ranks; rank++)
        assert_true(isfinite(job->factors[rank]) && job->factors[rank] > 0);
    for (unsigned kind = 0; kind < job->kinds.count; kind++)
        assert_true(isfinite(weights.costs[kind]) && weights.costs[kind] > 0);
    return weights;
}

static const struct forecast_summary *finish(struct job *job)
{
    double news[FORECAST_NEWS];
    forecast_job_finish(job->forecast);
    forecast_job_news(job->forecast, news);
    memcpy(&job->news, news, sizeof news);
    return &job->news.summary;
}

static struct forecast_weights run_cycles(struct job *job, int cycles)
{
    struct forecast_weights weights = {0};
    for (int cycle = 0; cycle < cycles; cycle++) {
        shuffle_counts(job);
        run_steps(job, CYCLE);
        weights = weigh(job);
        forecast_job_remapped(job->forecast);
    }
    return weights;
}

static void assert_costs(const struct job *job, struct forecast_weights weights, double margin)
{
    assert_true(weights.learned);
    for (unsigned kind = 0; kind < job->kinds.count; kind++)
        assert_near(weights.costs[kind] / job->costs[kind], 1, margin);
}

static double misweighted(const struct job *job)
{
    struct forecast_signs signs = forecast_job_signs(job->forecast, 1);
    return forecast_misweighted(&signs);
}

/* After a mapping by equal weights the kinds go together, so one could take the blame. */
static void test_a_slowdown_of_all_ranks_does_not_mislead_the_first_fit(void **state)
{
    struct job *job = *state;
    memcpy(job->costs, (double[]){1e-6, 1e-6, 5e-7}, 3 * sizeof(double));
    open_job(job, "cells,particles,pairs", MOST_RANKS, NULL);
    for (int step = 0; step < 100; step++) {
        for (size_t rank = 0; rank < MOST_RANKS; rank++) {
            double phase = (double)rank / 10, density = exp(1.5 * sin(phase));
            double cells = 8000 / (1 + density);
            density *= exp(0.005 * step * cos(phase));
            double pairs = cells * density * sqrt(density) / 7 * (1 - 0.15 * exp(-step / 20.0));
            job->extra[rank] = 0.0005 * step;
            memcpy(&job->counts[3 * rank], (double[]){cells, cells * density, pairs},
                   3 * sizeof(double));
        }
        run_steps(job, 1);
    }
    assert_true(forecast_job_weights(job->forecast, false, job->factors).learned);
    for (size_t rank = 0; rank < MOST_RANKS; rank++)
        assert_near(job->factors[rank], 1, 0.05);
}

static void test_one_cycle_gives_the_costs_despite_overhead_and_slow_ranks(void **state)
{
    struct job *job = *state;
    job->overhead = 2e-3;
    for (size_t rank = 128; rank < 256; rank++)
        job->extra[rank] = 0.5;
    open_job(job, "cells,particles,pairs", MOST_RANKS, NULL);
    assert_false(weigh(job).learned);
    assert_costs(job, run_cycles(job, 1), 0.04);
    for (size_t rank = 0; rank < MOST_RANKS; rank++) {
        double counted = dot(job->costs, &job->counts[3 * rank], 3);
        double seconds = job->overhead + counted;
        assert_near((job->factors[rank] - 1) * counted / seconds, job->extra[rank],
                    job->extra[rank] > 0 ? 0.07 : 0.03);
    }
    const struct forecast_summary *summary = finish(job);
    assert_near(summary->overhead, 0.28, 0.03);
    assert_near(summary->slow_count, 128, 0);
    for (int i = 0; i < FORECAST_SLOW_RANKS; i++) {
        assert_in_range(summary->slow_ranks[i], 128, 255);
        assert_near(summary->slowness[i], 1.5, 0.07);
    }
}

static void test_two_ranks_tell_three_kinds_apart_over_time(void **state)
{
    struct job *job = *state;
    open_job(job, "cells,particles,pairs", 2, NULL);
    assert_costs(job, run_cycles(job, 10), 0.15);
}

static void test_noise_and_stalls_leave_an_even_job_alone(void **state)
{
    struct job *job = *state;
    job->noise = 0.1;
    job->stalls = 0.02;
    for (size_t ranks = 2; ranks <= MOST_RANKS; ranks *= 8) {
        open_job(job, "cells", ranks, NULL);
        for (size_t rank = 0; rank < ranks; rank++)
            job->counts[rank] = 1000;
        double sum = 0;
        for (int cycle = 0; cycle < 10; cycle++) {
            run_steps(job, CYCLE);
            weigh(job);
            double most = 0, mean = 0;
            for (size_t rank = 0; rank < ranks; rank++) {
                most = fmax(most, 1 / job->factors[rank]);
                mean += 1 / job->factors[rank] / (double)ranks;
            }
            sum += most / mean - 1;
            forecast_job_remapped(job->forecast);
        }
        assert_true(sum / 10 < 0.015);
        assert_near(finish(job)->slow_count, 0, 0);
    }
}

static void test_stalls_do_not_hide_a_lasting_spread(void **state)
{
    struct job *job = *state;
    job->stalls = 0.01;
    open_job(job, "cells", 4, NULL);
    memcpy(job->counts, (double[]){900, 1100, 900, 1100}, 4 * sizeof(double));
    run_steps(job, 500);
    weigh(job);
    assert_true(job->news.summary.noise > 0.2);
    assert_near(job->news.summary.spread, 0.1, 0.03);
}

static void test_a_change_of_costs_is_announced_and_followed(void **state)
{
    struct job *job = *state;
    open_job(job, "cells,particles", 16, NULL);
    run_cycles(job, 10);
    run_steps(job, 6);
    assert_true(misweighted(job) < 0.01);
    job->costs[1] *= 4;
    run_steps(job, 4);
    assert_true(misweighted(job) > 0.05);
    assert_costs(job, weigh(job), 0.1);
    forecast_job_remapped(job->forecast);
    run_steps(job, 6);
    assert_true(misweighted(job) < 0.02);
}

static void test_the_next_job_knows_the_costs_by_name_on_other_hardware(void **state)
{
    struct job *job = *state;
    open_job(job, "cells,particles", 16, NULL);
    run_cycles(job, 3);
    job->costs[0] = 1e-6;
    job->costs[1] = 4e-6;
    open_job(job, " particles , cells", 2, NULL);
    assert_costs(job, weigh(job), 0.05);

    /* Ranks with the same mix show only the scale. */
    job->costs[0] *= 100;
    job->costs[1] *= 100;
    memcpy(job->counts, (double[]){100, 300, 100, 300}, 4 * sizeof(double));
    run_steps(job, CYCLE);
    assert_costs(job, weigh(job), 0.1);

    open_job(job, "particles,ions", 16, NULL);
    assert_false(weigh(job).learned);
    assert_costs(job, run_cycles(job, 1), 0.1);
    open_job(job, "cells", 4, NULL);
    assert_true(weigh(job).learned);
}

static void test_concurrent_jobs_keep_each_others_kinds(void **state)
{
    struct job *job = *state;
    const double base[FORECAST_MEMORY] = {0};
    double merged[FORECAST_MEMORY] = {0};
    for (int i = 0; i < 2; i++) {
        memcpy(job->news.memory, base, sizeof base);
        open_job(job, i ? "ions" : "cells", 4, NULL);
        job->costs[0] = i ? 1e-6 : 4e-6;
        run_cycles(job, 1);
        forecast_merge_memory(merged, base, job->news.memory);
    }
    memcpy(job->news.memory, merged, sizeof merged);
    open_job(job, "ions,cells", 4, NULL);
    job->costs[1] = 4e-6;
    assert_costs(job, weigh(job), 0.05);
}

static void test_asking_again_teaches_nothing_twice(void **state)
{
    struct job *job = *state;
    open_job(job, "cells,particles", 8, (double[]){900, 0});
    run_cycles(job, 2);
    run_steps(job, CYCLE);
    weigh(job);
    struct forecast_news first = job->news;
    double factor = job->factors[3];
    weigh(job);
    assert_memory_equal(&job->news, &first, sizeof first);
    assert_near(job->factors[3], factor, 0);
}

/* Kinds: absent, constant, a multiple of the last, and five more. Rank 0 of more is empty. */
static void test_kinds_that_cannot_be_told_apart_still_weigh_each_rank_rightly(void **state)
{
    struct job *job = *state;
    job->noise = 0;
    for (unsigned kind = 0; kind < FORECAST_KINDS; kind++)
        job->costs[kind] = 1e-6 * (1 + kind);
    for (size_t ranks = 2; ranks <= 32; ranks *= 4) {
        open_job(job, "a,b,c,d,e,f,g,h", ranks, NULL);
        shuffle_counts(job);
        for (size_t rank = 0; rank < ranks; rank++) {
            double *counts = &job->counts[rank * FORECAST_KINDS];
            memcpy(counts, (double[]){0, 64, 3 * counts[7]}, 3 * sizeof(double));
        }
        memset(job->counts, 0, (ranks > 2) * sizeof job->costs);
        run_steps(job, CYCLE);
        struct forecast_weights weights = weigh(job);
        for (size_t rank = 1; rank < ranks; rank++)
            assert_near(
                job->factors[rank] *
                    dot(weights.costs, &job->counts[rank * FORECAST_KINDS], FORECAST_KINDS) /
                    job->loads[rank],
                1, 0.04);
        assert_true(job->news.summary.errors[2] > 0.4);
        assert_near(job->news.summary.costs[0], 0, 0);
    }
}

static void test_a_kind_that_only_some_steps_have_is_no_stall(void **state)
{
    struct job *job = *state;
    job->costs[1] = 1e-4;
    open_job(job, "cells,collisions", 8, NULL);
    for (int step = 1; step <= CYCLE; step++) {
        shuffle_counts(job);
        for (size_t rank = 0; rank < job->ranks; rank++)
            job->counts[2 * rank + 1] *= step == CYCLE / 2;
        run_steps(job, 1);
    }
    assert_costs(job, weigh(job), 0.1);
}

static void test_what_is_no_count_is_left_out(void **state)
{
    struct job *job = *state;
    open_job(job, "cells,particles", 16, NULL);
    shuffle_counts(job);
    run_steps(job, CYCLE);
    job->counts[0] = NAN;
    job->counts[3] = -1;
    job->counts[4] = INFINITY;
    for (int step = 0; step < CYCLE; step++)
        forecast_job_step(job->forecast, job->loads, job->counts, 1);
    assert_costs(job, weigh(job), 0.1);
    for (size_t rank = 0; rank < 3; rank++)
        assert_near(job->factors[rank], 1, 0.03);
}

static void test_a_limit_that_cannot_be_kept_is_told_once_and_retried_rarely(void **state)
{
    struct job *job = *state;
    open_job(job, "cells,particles", 4, (double[]){100, 0});
    shuffle_counts(job);
    int remaps = 0, warnings = 0;
    for (int step = 0; step < 1000; step++) {
        run_steps(job, 1);
        if (forecast_job_signs(job->forecast, 1).crowded == 0)
            continue;
        warnings += weigh(job).warning != NULL;
        forecast_job_remapped(job->forecast);
        remaps++;
    }
    assert_in_range(remaps, 3, 15);
    assert_int_equal(warnings, 1);
}

static void test_a_rank_is_crowded_before_it_is_full(void **state)
{
    struct job *job = *state;
    open_job(job, "cells", 2, (double[]){1000});
    job->counts[1] = 1000;
    for (job->counts[0] = 500; job->counts[0] <= 1000; job->counts[0] += 10) {
        run_steps(job, 1);
        double room = 1000 - job->counts[0];
        bool crowded = forecast_job_signs(job->forecast, 8).crowded > 0;
        assert_true(crowded ? room < 100 : room >= 80);
    }
}

static void test_bad_lists_of_kinds_are_refused(void **state)
{
    (void)state;
    const char *const bad[] = {"a,",
                               ",a",
                               "a,a",
                               "a\nb",
                               "a\xc2\x85",
                               "1,2,3,4,5,6,7,8,9",
                               "a123456789b123456789c123456789d123456789e123456789f123456789g123"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        struct forecast_kinds kinds;
        assert_non_null(forecast_parse_kinds(&kinds, bad[i], NULL));
        assert_int_equal(kinds.count, 0);
    }
}

static double wild(struct random *random)
{
    const double edges[] = {0, 0, 1, -1, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, NAN, INFINITY};
    uint32_t choice = random_below(random, 27);
    return choice < 9    ? edges[choice]
           : choice < 18 ? pow(10, 80 * random_uniform(random) - 40)
                         : 1000 * random_uniform(random);
}

static void step_wildly(struct job *job)
{
    const uint64_t steps[] = {0, 1, 1, 1, 1, 2, 1000, UINT64_MAX};
    for (size_t rank = 0; rank < job->ranks; rank++)
        job->loads[rank] = random_below(&job->random, 3) ? job->loads[rank] : wild(&job->random);
    for (size_t i = 0; i < job->ranks * job->kinds.count; i++)
        job->counts[i] = random_below(&job->random, 6) ? job->counts[i] : wild(&job->random);
    feclearexcept(FE_ALL_EXCEPT);
    forecast_job_step(job->forecast, job->loads, job->counts, steps[random_below(&job->random, 8)]);
    assert_false(fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
    assert_true(isfinite(misweighted(job)));
}

static void test_nothing_gives_unusable_weights_or_spoils_a_job_for_good(void **state)
{
    struct job *job = *state;
    const char *const kinds[] = {"a", "a,b", "c,b,a", "a,b,c,d,e,f,g,h"};
    for (uint64_t seed = 0; seed < 400; seed++) {
        struct random *random = &job->random;
        *random = (struct random){seed};
        double most[FORECAST_KINDS];
        for (unsigned kind = 0; kind < FORECAST_KINDS; kind++)
            most[kind] = wild(random);
        job->news.memory[random_below(random, FORECAST_MEMORY)] = wild(random);
        open_job(job, kinds[seed % 4], 1 + random_below(random, 6), seed % 3 ? NULL : most);
        for (int call = 0; call < 60; call++) {
            uint32_t choice = random_below(random, 12);
            if (choice < 8)
                step_wildly(job);
            else if (choice == 8)
                forecast_job_expect(job->forecast, job->loads);
            else if (choice < 11)
                weigh(job);
            if (choice >= 10)
                forecast_job_remapped(job->forecast);
        }
        if (seed % 4 == 1 && seed % 3) {
            assert_true(forecast_job_resize(job->forecast, job->ranks = 16));
            assert_costs(job, run_cycles(job, 8), 0.15);
        }
    }
}

/* A group of threads, with a rank each */

enum { MEMBERS = 6, LONGEST_MESSAGE = 200 };

struct member {
    pthread_barrier_t *barrier;
    struct member *all;
    struct forecast_job *forecast;
    const double *offered;
    double factor;
    struct forecast_weights weights;
};

static void combine(const void *context, double *values, size_t count, bool adds)
{
    struct member *member = (struct member *)context;
    double result[LONGEST_MESSAGE] = {0};
    if (count > LONGEST_MESSAGE)
        abort();
    member->offered = values;
    pthread_barrier_wait(member->barrier);
    for (const struct member *other = member->all; other < member->all + MEMBERS; other++)
        for (size_t i = 0; i < count; i++)
            result[i] = adds ? result[i] + other->offered[i] : fmax(result[i], other->offered[i]);
    pthread_barrier_wait(member->barrier);
    memcpy(values, result, count * sizeof *values);
}

static void add_up(const void *context, double *values, size_t count)
{
    combine(context, values, count, true);
}

static void take_max(const void *context, double *values, size_t count)
{
    combine(context, values, count, false);
}

static void *weigh_and_remap(void *context)
{
    struct member *member = context;
    member->weights = forecast_job_weights(member->forecast, true, &member->factor);
    forecast_job_remapped(member->forecast);
    forecast_job_finish(member->forecast);
    return NULL;
}

static void test_ranks_that_are_apart_get_the_same_weights(void **state)
{
    struct job *job = *state;
    job->extra[4] = 0.6;
    open_job(job, "cells,particles", MEMBERS, (double[]){0, 1500});
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, MEMBERS);
    struct member members[MEMBERS];
    for (size_t rank = 0; rank < MEMBERS; rank++) {
        struct forecast_group group = {add_up, take_max, &members[rank], rank};
        members[rank] =
            (struct member){&barrier, members,
                            .forecast = forecast_job_create(&group, &job->kinds, job->news.memory)};
        assert_true(forecast_job_resize(members[rank].forecast, 1));
    }
    for (int cycle = 0; cycle < 3; cycle++) {
        shuffle_counts(job);
        job->counts[0] = cycle == 0 ? NAN : job->counts[0]; /* one rank has nothing to give */
        for (int step = 0; step < CYCLE; step++) {
            job->counts[2] *= 1.02;
            run_steps(job, 1);
            for (size_t rank = 0; rank < MEMBERS; rank++)
                forecast_job_step(members[rank].forecast, &job->loads[rank], &job->counts[2 * rank],
                                  1);
        }
        pthread_t threads[MEMBERS];
        for (size_t rank = 0; rank < MEMBERS; rank++)
            assert_int_equal(pthread_create(&threads[rank], NULL, weigh_and_remap, &members[rank]),
                             0);
        struct forecast_weights weights = weigh(job);
        forecast_job_remapped(job->forecast);
        for (size_t rank = 0; rank < MEMBERS; rank++) {
            pthread_join(threads[rank], NULL);
            assert_near(members[rank].factor, job->factors[rank], 1e-6);
            assert_near(members[rank].weights.costs[1] / weights.costs[1], 1, 1e-6);
        }
    }
    union {
        double numbers[FORECAST_NEWS];
        struct forecast_news news;
    } root;
    forecast_job_news(members[0].forecast, root.numbers);
    assert_near(root.news.summary.slow_ranks[0], 4, 0);
    for (size_t rank = 0; rank < MEMBERS; rank++)
        forecast_job_destroy(members[rank].forecast);
    pthread_barrier_destroy(&barrier);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the group dictates the signature. */
static void count_reduction(const void *context, double *values, size_t count)
{
    (void)values, (void)count;
    ++*(int *)context;
}

static void test_a_usual_remap_takes_two_reductions(void **state)
{
    struct job *job = *state;
    int reductions = 0;
    open_job(job, "cells,particles,pairs", 64, NULL);
    forecast_job_destroy(job->forecast);
    struct forecast_group group = {count_reduction, count_reduction, &reductions, 0};
    job->forecast = forecast_job_create(&group, &job->kinds, job->news.memory);
    assert_true(forecast_job_resize(job->forecast, job->ranks));
    run_cycles(job, 1);
    assert_in_range(reductions, 3, 5);
    reductions = 0;
    run_cycles(job, 10);
    assert_int_equal(reductions, 20);
}

/* Closed loops, with the advisor and a partitioner */

static struct outcome play(const struct code *code, size_t ranks, enum policy policy)
{
    struct outcome sum = {0};
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        struct flow flow = flow_create(shape, 32, 300, shape);
        struct advisor_profile profile = {.table = qlearn_create(&advisor_params)};
        struct outcome outcome =
            code_play(code, &flow, (struct setup){ranks, .remap_cost = 2}, policy, &profile);
        sum.lost += outcome.lost;
        sum.overflows += outcome.overflows;
        sum.warnings += outcome.warnings;
        qlearn_destroy(profile.table);
        free(flow.particles);
    }
    return sum;
}

static void test_a_first_job_loses_less_than_with_weights_scaled_by_timers(void **state)
{
    (void)state;
    const struct code codes[] = {
        {.shares = {0.2, 0.4, 0.4}, .misjudged = {0.25, 1}},
        {.shares = {0.2, 0.4, 0.4}, .misjudged = {1, 1}, .hidden[PAIRS] = true},
        {.shares = {0.4, 0.6}, .misjudged = {0.25, 1}, .slow_share = 0.25, .overhead = 0.3}};
    for (size_t ranks = 2; ranks <= 8; ranks *= 4) {
        double counted = 0, timed = 0;
        for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
            counted += play(&codes[i], ranks, COUNTED).lost;
            timed += play(&codes[i], ranks, TIMED).lost;
        }
        assert_true(counted < 0.9 * timed);
    }
}

static void test_factors_do_no_harm_where_weights_are_wrong(void **state)
{
    (void)state;
    for (int quarters = 1; quarters <= 3; quarters++) {
        struct code code = {.shares = {0.4, 0.6}, .misjudged = {quarters / 4.0, 1}};
        assert_true(play(&code, 8, AIMED).lost < play(&code, 8, PLAIN).lost);
    }
}

static void test_no_rank_gets_more_than_it_has_room_for(void **state)
{
    (void)state;
    struct code code = {.shares = {0.03, 0.97}, .misjudged = {40, 1}, .most[CELLS] = 2};
    assert_true(play(&code, 8, KNOWN).overflows > 0);
    struct outcome outcome = play(&code, 8, COUNTED);
    assert_int_equal(outcome.overflows, 0);
    assert_int_equal(outcome.warnings, 0);
}

#define JOB_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(test_one_cycle_gives_the_costs_despite_overhead_and_slow_ranks),
        JOB_TEST(test_a_slowdown_of_all_ranks_does_not_mislead_the_first_fit),
        JOB_TEST(test_two_ranks_tell_three_kinds_apart_over_time),
        JOB_TEST(test_noise_and_stalls_leave_an_even_job_alone),
        JOB_TEST(test_stalls_do_not_hide_a_lasting_spread),
        JOB_TEST(test_a_change_of_costs_is_announced_and_followed),
        JOB_TEST(test_the_next_job_knows_the_costs_by_name_on_other_hardware),
        JOB_TEST(test_concurrent_jobs_keep_each_others_kinds),
        JOB_TEST(test_asking_again_teaches_nothing_twice),
        JOB_TEST(test_kinds_that_cannot_be_told_apart_still_weigh_each_rank_rightly),
        JOB_TEST(test_a_kind_that_only_some_steps_have_is_no_stall),
        JOB_TEST(test_what_is_no_count_is_left_out),
        JOB_TEST(test_a_limit_that_cannot_be_kept_is_told_once_and_retried_rarely),
        JOB_TEST(test_a_rank_is_crowded_before_it_is_full),
        cmocka_unit_test(test_bad_lists_of_kinds_are_refused),
        JOB_TEST(test_nothing_gives_unusable_weights_or_spoils_a_job_for_good),
        JOB_TEST(test_ranks_that_are_apart_get_the_same_weights),
        JOB_TEST(test_a_usual_remap_takes_two_reductions),
        cmocka_unit_test(test_a_first_job_loses_less_than_with_weights_scaled_by_timers),
        cmocka_unit_test(test_factors_do_no_harm_where_weights_are_wrong),
        cmocka_unit_test(test_no_rank_gets_more_than_it_has_room_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
