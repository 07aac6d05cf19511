/* The search for the best schedule, against trying every schedule, and the rules it scores. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "sim/models/model.h"
#include "sim/score/hindsight.h"

enum { SHORT_JOB = 13, LONG_JOB = 4000 };

/* Leaves out the remaps that the job does not allow. */
static struct outcome follow(const struct job *job, double remap_cost, const bool *schedule)
{
    bool allowed[LONG_JOB];
    for (size_t step = 0; step < job->steps; step++)
        allowed[step] = schedule[step] && job_can_remap_after(job, step);
    return play_schedule(&(struct play){job, .remap_cost = remap_cost}, allowed);
}

static struct outcome obey(const struct job *job, double remap_cost, struct remap_rule rule)
{
    return play_rule(&(struct play){job, .remap_cost = remap_cost}, rule);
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

static struct job *make_job(void (*paint)(struct scene *scene), size_t steps, uint64_t seed)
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
    return model_job_create(&model, seed);
}

static void best_is_the_least_of_all_schedules(void **state)
{
    (void)state;
    size_t remaps = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct job *job = make_job(rush, SHORT_JOB, seed);
        double remap_cost = 0.02 * (double)seed, least = INFINITY;
        bool schedule[SHORT_JOB];
        for (unsigned bits = 0; bits < 1U << (SHORT_JOB - 1); bits++) {
            for (size_t step = 0; step < SHORT_JOB; step++)
                schedule[step] = bits >> step & 1;
            least = fmin(least, follow(job, remap_cost, schedule).lost);
        }
        struct hindsight hindsight = hindsight_search(job, remap_cost, hindsight_width(job), NULL);
        struct outcome followed = follow(job, remap_cost, hindsight.schedule);
        free(hindsight.schedule);
        assert_true(hindsight.exact);
        assert_close(hindsight.best.lost, least);
        assert_close(followed.lost, least);
        assert_int_equal(followed.remaps, hindsight.best.remaps);
        remaps += hindsight.best.remaps;
        model_job_destroy(job);
    }
    assert_true(remaps > 24);
}

static void each_setting_scores_as_when_played_alone(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct job *job = make_job(rush, 300, seed);
        struct hindsight hindsight = hindsight_search(job, 0.7, 4, NULL);
        free(hindsight.schedule);
        for (size_t i = 0; i < HINDSIGHT_SETTINGS; i++) {
            struct outcome outcome = obey(job, 0.7, hindsight_setting(i));
            assert_close(hindsight.settings[i].lost, outcome.lost);
            assert_int_equal(hindsight.settings[i].remaps, outcome.remaps);
            assert_true(hindsight.best.lost <= outcome.lost * (1 + 1e-9));
        }
        model_job_destroy(job);
    }
}

static void a_narrow_search_comes_close(void **state)
{
    (void)state;
    static const double costs[] = {0.1, 3, 50};
    struct job *job = make_job(crawl, LONG_JOB, 0);
    for (size_t i = 0; i < sizeof costs / sizeof *costs; i++) {
        struct hindsight exact = hindsight_search(job, costs[i], LONG_JOB, NULL);
        struct hindsight narrow = hindsight_search(job, costs[i], HINDSIGHT_NARROW_WIDTH, NULL);
        print_message("remap cost %g: narrow / exact %.4f\n", costs[i],
                      narrow.best.lost / exact.best.lost);
        assert_true(exact.exact && !narrow.exact);
        assert_close(follow(job, costs[i], narrow.schedule).lost, narrow.best.lost);
        assert_true(narrow.best.lost <= 1.05 * exact.best.lost);
        free(exact.schedule);
        free(narrow.schedule);
    }
    model_job_destroy(job);
}

/* The n-th step after a remap waits n seconds. */
static struct load ramp(const struct job *job, size_t mapping, size_t step)
{
    (void)job;
    return (struct load){(double)(step - mapping + 1), 0};
}

static void the_rules_remap_where_their_formulas_say(void **state)
{
    (void)state;
    static double zeros[41];
    struct job job = {.steps = 41, .balanced = zeros, .remap_period = 1, .busy = ramp};

    /* 1 + 2 + 3 + 4 reaches 10 in the fourth step; n * n - n * (n + 1) / 2 does in the fifth. */
    struct outcome outcome = obey(&job, 10, (struct remap_rule){.kind = RULE_MENON});
    assert_int_equal(outcome.remaps, 10);
    assert_close(outcome.lost, 10 * (10 + 10) + 1);
    outcome = obey(&job, 10, (struct remap_rule){.kind = RULE_SAR});
    assert_int_equal(outcome.remaps, 8);
    assert_close(outcome.lost, 8 * (15 + 10) + 1);

    /* Intervals end after steps 10, 20, 30 and 40, and a remap waits for the next ask. */
    struct step_record timeline[41];
    job.remap_period = 4;
    play_rule(&(struct play){&job, 10, .timeline = timeline},
              (struct remap_rule){.kind = RULE_EVERY, .interval = 10});
    for (size_t steps = 1; steps <= 41; steps++)
        assert_int_equal(timeline[steps - 1].outcome.remaps,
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
