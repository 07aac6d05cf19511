/*
 * Section 3 of the paper by experiment: contraction, the limit ODEs, truncation and convergence.
 *
 * Each part of the paper, with its function and its test. Those that are not here are in
 * test_qlearn.c, test_error_bars.c and tests/sim/test_mdp.py.
 *
 *   (1), (2): the cost and Q*: bellman_solve
 *       test_forest_has_its_published_values
 *   The operator T: bellman_apply
 *       the_bellman_operator_contracts_towards_q_star
 *   (3), (4): the update: qlearn_update
 *       updates_truncations_and_restores_match_a_dense_table
 *   (5): step sizes: qlearn_step_size, qlearn_check_params
 *       step_sizes_must_satisfy_condition_5_or_be_constant
 *   (6), (9): computation times: start_computation
 *       the_mean_path_follows_the_odes
 *   (7), (8): stale values: qlearn_target, later qlearn_apply
 *       an_update_works_from_the_table_it_read
 *   (10), (11): truncation: qlearn_apply
 *       a_value_on_the_bound_stays_and_an_overflow_truncates
 *   (12), (20), Theorem 3.1: the ODEs: tick_pairs
 *       the_mean_path_follows_the_odes
 *   (13) to (18), Lemma 3.1: sigma stops: qlearn_apply
 *       sigma_stops_growing_where_a_fixed_box_ends_wrong
 *   (19): the synchronous form: tick_pairs
 *       q_converges_in_every_form_with_the_defaults
 *   One trajectory, off-policy: tick_trajectory, qlearn_choose
 *       q_converges_with_other_steps_bounds_and_behaviour
 *   Theorem 3.2: Q tends to Q*: experiment_score
 *       the two tests above
 *   Theorem 4.1: the scaled error: error_bar_step
 *       the_scaled_error_has_the_predicted_covariance
 *   Section 5: the constant step: qlearn_step_size
 *       a_constant_step_tracks_an_mdp_that_changes
 *   Remark 2.1: countable states: table_row
 *       states_and_actions_may_be_many_and_sparse
 *   Remarks 2.2 and 3.4, (A3): discount 1: QLEARN_ABSORBING, find_trapped
 *       test_discount_1_is_solved_exactly_when_every_cycle_costs
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <float.h>

#include "known_mdp.h"

enum { MAX_PAIRS = 64 };

static const struct model forest = {"forest", 0.9, 0, 0};
static const struct model random_mdp = {"random", 0.9, 0, 0};
static const struct model chain = {"chain", 1, 0, 0};
static const struct model path = {"path", 1, 0, 0};

static double distance(const struct mdp *mdp, const double *a, const double *b)
{
    double largest = 0;
    for (size_t i = 0; i < mdp->pair_count; i++)
        largest = fmax(largest, fabs(a[i] - b[i]));
    return largest;
}

static void apply(const struct mdp *mdp, const double *q, double *next_q)
{
    double values[MAX_PAIRS];
    assert_true(mdp->pair_count <= MAX_PAIRS && mdp->state_count < MAX_PAIRS);
    bellman_apply(mdp, q, values, next_q);
}

static void the_bellman_operator_contracts_towards_q_star(void **unused)
{
    (void)unused;
    const struct model models[] = {forest, random_mdp, {"random", 0.5, 4, 9}, chain, path};
    struct random random = {1};
    for (size_t m = 0; m < COUNT(models); m++) {
        struct known known = known_builtin(models[m], m);
        const struct mdp *mdp = known.mdp;
        double q[2][MAX_PAIRS] = {0};
        double image[2][MAX_PAIRS];
        for (unsigned trial = 0; trial < 500; trial++) {
            for (size_t i = 0; i < mdp->pair_count; i++) {
                q[0][i] = 20 * random_normal(&random);
                q[1][i] = q[0][i] + 1 + 0.01 * trial * random_normal(&random);
            }
            apply(mdp, q[0], image[0]);
            apply(mdp, q[1], image[1]);
            double ratio = distance(mdp, image[0], image[1]) / distance(mdp, q[0], q[1]);
            assert_true(ratio <= mdp->discount + 1e-12);
            assert_true(trial > 0 || ratio >= mdp->discount - 1e-12); /* a shift attains it */
        }
        /* At discount 1 single steps need not contract, but the fixed point attracts. */
        for (unsigned sweep = 0; sweep < 1000; sweep++)
            apply(mdp, q[sweep % 2], q[1 - sweep % 2]);
        assert_true(distance(mdp, q[0], known.mdp->q_star) < 1e-9);
        known_free(known);
    }
}

/* Euler steps of dQ/dt = (T(Q) - Q) / mu, which is (20) if mu is 1 and else (12). */
static void follow_ode(const struct experiment *experiment, bool with_mu, double *q, double time)
{
    enum { STEPS = 500 };
    double image[MAX_PAIRS];
    for (unsigned step = 0; step < STEPS; step++) {
        apply(experiment->mdp, q, image);
        for (size_t i = 0; i < experiment->mdp->pair_count; i++)
            q[i] += time / STEPS * (image[i] - q[i]) /
                    (with_mu ? experiment_mean_time(experiment, i) : 1);
    }
}

/* The largest gap between the mean of many runs and the ODE, as a share of |Q*|. */
static double gap_to_ode(struct known known, enum experiment_form form,
                         struct qlearn_step_size step_size, bool with_mu)
{
    enum { RUNS = 24, STAGES = 10, TICKS = 300 };
    struct experiment_options options = experiment_options(known.mdp, form);
    options.params.step_size = step_size;
    options.delay = 3;
    struct experiment *runs[RUNS];
    for (options.seed = 0; options.seed < RUNS; options.seed++)
        runs[options.seed] = experiment_create(known.mdp, &options);

    double gap = 0;
    double ode[MAX_PAIRS] = {0};
    for (unsigned stage = 0; stage < STAGES; stage++) {
        double time = 0;
        double mean[MAX_PAIRS] = {0};
        for (unsigned tick = 1; tick <= TICKS; tick++)
            time += qlearn_step_size(&step_size, stage * TICKS + tick);
        for (unsigned run = 0; run < RUNS; run++) {
            for (unsigned tick = 0; tick < TICKS; tick++)
                experiment_tick(runs[run]);
            for (size_t i = 0; i < known.mdp->pair_count; i++)
                mean[i] += experiment_entry(runs[run], i).q / RUNS;
        }
        follow_ode(runs[0], with_mu, ode, time);
        gap = fmax(gap, distance(known.mdp, mean, ode) / known.size);
    }
    for (unsigned run = 0; run < RUNS; run++)
        experiment_destroy(runs[run]);
    return gap;
}

static void the_mean_path_follows_the_odes(void **unused)
{
    (void)unused;
    const struct model models[] = {forest, chain, {"random", 0.9, 5, 2}};
    const struct qlearn_step_size constant = {0.005, 0, 0};
    const struct qlearn_step_size falling = {1, 400, 0.7};
    for (size_t m = 0; m < COUNT(models); m++) {
        struct known known = known_builtin(models[m], 1);
        double ode_20 = gap_to_ode(known, EXPERIMENT_SYNCHRONOUS, falling, false);
        double ode_12 = gap_to_ode(known, EXPERIMENT_ASYNCHRONOUS, constant, true);
        double without_mu = gap_to_ode(known, EXPERIMENT_ASYNCHRONOUS, constant, false);
        print_message("%-6s gap to (20) %.4f, to (12) %.4f, to (12) without mu %.4f\n",
                      models[m].name, ode_20, ode_12, without_mu);
        assert_true(ode_20 < 0.01 && ode_12 < 0.01);
        assert_true(without_mu > 0.1);
        known_free(known);
    }
}

static void q_converges_in_every_form_with_the_defaults(void **unused)
{
    (void)unused;
    const struct model models[] = {forest, random_mdp, chain, path};
    for (size_t m = 0; m < COUNT(models); m++) {
        struct known known = known_builtin(models[m], 1);
        for (unsigned form = 0; form < EXPERIMENT_FORMS; form++) {
            struct experiment_options options = experiment_options(known.mdp, form);
            struct experiment *experiment = experiment_create(known.mdp, &options);
            double early = score_after(experiment, known, 100).max_error / known.size;
            double late = score_after(experiment, known, 30000).max_error / known.size;
            print_message("%-6s form %u: error %.4f, then %.4f\n", models[m].name, form, early,
                          late);
            assert_true(late < 0.02 && late < early / 3);
            experiment_destroy(experiment);
        }
        known_free(known);
    }
}

static void q_converges_with_other_steps_bounds_and_behaviour(void **unused)
{
    (void)unused;
    static const struct {
        struct qlearn_step_size step_size;
        struct qlearn_bound bound;
        double explore;
    } cases[] = {
        {{1, 0, 0.7}, {100, 2, false}, 1},     {{1, 0, 1}, {100, 2, false}, 1},
        {{1, 0, 0.55}, {100, 2, true}, 1},     {{0.001, 0, 0}, {DBL_MAX, 2, true}, 1},
        {{20, 0, 0.9}, {100, 2, false}, 0.25},
    };
    struct known known = known_builtin((struct model){"random", 0.4, 4, 2}, 2);
    for (size_t i = 0; i < COUNT(cases) * EXPERIMENT_FORMS; i++) {
        struct experiment_options options = experiment_options(known.mdp, i / COUNT(cases));
        options.params.step_size = cases[i % COUNT(cases)].step_size;
        options.params.bound = cases[i % COUNT(cases)].bound;
        options.explore = cases[i % COUNT(cases)].explore;
        struct experiment *experiment = experiment_create(known.mdp, &options);
        struct experiment_score score = score_after(experiment, known, 30000);
        assert_true(score.max_error < 0.03 * known.size);
        assert_int_equal(score.wrong_actions, 0);
        experiment_destroy(experiment);
    }
    known_free(known);
}

/* The error soon after a long-learned MDP has changed. */
static double error_after_change(enum experiment_form form, struct qlearn_step_size step_size)
{
    const struct model model = {"random", 0.5, 4, 2};
    struct known before = known_builtin(model, 1);
    struct known after = known_builtin(model, 2);
    struct experiment_options options = experiment_options(before.mdp, form);
    options.params.step_size = step_size;
    struct experiment *experiment = experiment_create(before.mdp, &options);
    assert_true(score_after(experiment, before, 20000).max_error < 0.05 * before.size);
    experiment->mdp = after.mdp;
    double error = score_after(experiment, after, 23000).max_error / after.size;
    experiment_destroy(experiment);
    known_free(before);
    known_free(after);
    return error;
}

static void a_constant_step_tracks_an_mdp_that_changes(void **unused)
{
    (void)unused;
    for (unsigned form = 0; form < EXPERIMENT_FORMS; form++) {
        assert_true(error_after_change(form, (struct qlearn_step_size){0.01, 0, 0}) < 0.05);
        assert_true(error_after_change(form, (struct qlearn_step_size){3, 2, 1}) > 0.2);
    }
}

static void outgrow_small_bound(struct known known, enum experiment_form form)
{
    struct experiment_options options = experiment_options(known.mdp, form);
    options.params.bound = (struct qlearn_bound){.initial = 0.01, .growth = 4};
    struct experiment *growing = experiment_create(known.mdp, &options);
    score_after(growing, known, 3000);
    uint64_t sigma = qlearn_header(growing->table).sigma;
    assert_in_range(sigma, 6, 7); /* the first bounds to hold Q* are 41 and 164 */
    assert_true(score_after(growing, known, 30000).max_error < 0.03 * known.size);
    assert_int_equal(qlearn_header(growing->table).sigma, sigma);
    experiment_destroy(growing);

    options.params.bound.project = true;
    struct experiment *boxed = experiment_create(known.mdp, &options);
    struct experiment_score score = score_after(boxed, known, 30000);
    assert_true(score.max_error > 0.99 * known.size);
    assert_int_equal(score.bars, 0); /* and it claims nothing */
    experiment_destroy(boxed);
}

static void sigma_stops_growing_where_a_fixed_box_ends_wrong(void **unused)
{
    (void)unused;
    const struct model models[] = {forest, chain};
    for (size_t m = 0; m < COUNT(models); m++) {
        struct known known = known_builtin(models[m], 1);
        for (unsigned form = 0; form < EXPERIMENT_FORMS; form++)
            outgrow_small_bound(known, form);
        known_free(known);
    }
}

static void an_update_works_from_the_table_it_read(void **unused)
{
    (void)unused;
    struct qlearn_params params = qlearn_default_params(1, 0.5);
    params.step_size = (struct qlearn_step_size){.scale = 1};
    struct qlearn *table = qlearn_create(&params);
    qlearn_apply(table, 1, 0, &(struct qlearn_estimate){.q = 8});
    struct qlearn_estimate stale = qlearn_target(table, 1, 1, QLEARN_ALL_ACTIONS);
    qlearn_apply(table, 1, 0, &(struct qlearn_estimate){.q = 100});
    assert_true(qlearn_apply(table, 0, 0, &stale).q == 5);
    qlearn_destroy(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bellman_operator_contracts_towards_q_star),
        cmocka_unit_test(the_mean_path_follows_the_odes),
        cmocka_unit_test(q_converges_in_every_form_with_the_defaults),
        cmocka_unit_test(q_converges_with_other_steps_bounds_and_behaviour),
        cmocka_unit_test(a_constant_step_tracks_an_mdp_that_changes),
        cmocka_unit_test(sigma_stops_growing_where_a_fixed_box_ends_wrong),
        cmocka_unit_test(an_update_works_from_the_table_it_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
