/* Section 4 of the paper by experiment: the covariance of the error, and the bars built on it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "known_mdp.h"

/* Its best actions win clearly, so that T is linear near Q*, as (A5) asks. */
enum { PAIRS = 4 };
static const char two_states[] =
    "{\"states\": {"
    "\"a\": {\"good\": {\"cost\": 1, \"noise\": 2, \"next\": {\"a\": 0.75, \"b\": 0.25}},"
    "        \"bad\": {\"cost\": 6, \"noise\": 0.5, \"next\": {\"a\": 0.9, \"b\": 0.1}}},"
    "\"b\": {\"bad\": {\"cost\": 9, \"noise\": 0.5, \"next\": {\"a\": 0.2, \"b\": 0.8}},"
    "        \"good\": {\"cost\": 3, \"noise\": 1, \"next\": {\"a\": 0.5, \"b\": 0.5}}}}}";

struct matrix {
    double at[PAIRS][PAIRS];
};

/* dU = drift U dt + sqrt(noise) dw */
struct diffusion {
    struct matrix drift;
    double noise[PAIRS];
};

/*
 * Theorem 4.1 for U = (Q - Q*) / sqrt(e), where e is the step of a pair updated at every tick. A
 * pair with mean time mu is updated mu times less often, and by its own count steps mu^power
 * further. With a constant step that leaves the paper's 1 / mu.
 */
static struct diffusion predict_diffusion(struct known known, const struct experiment *experiment)
{
    const struct mdp *mdp = known.mdp;
    const struct qlearn_step_size *step = &experiment->options.params.step_size;
    struct diffusion diffusion = {0};
    for (size_t i = 0; i < PAIRS; i++) {
        const struct mdp_pair *pair = &mdp->pairs[i];
        double mu = experiment_mean_time(experiment, i);
        double rate = pow(mu, step->power - 1);
        double variance = pair->noise * pair->noise;
        for (size_t j = 0; j < pair->outcome_count; j++) {
            const struct mdp_outcome *outcome = &pair->outcomes[j];
            size_t best = bellman_best(mdp, known.mdp->q_star, outcome->next);
            double surprise =
                pair->cost + mdp->discount * known.mdp->q_star[best] - known.mdp->q_star[i];
            variance += outcome->probability * surprise * surprise;
            diffusion.drift.at[i][best] += rate * mdp->discount * outcome->probability;
        }
        diffusion.drift.at[i][i] += (step->power == 1 ? 0.5 / step->scale : 0) - rate;
        diffusion.noise[i] = rate * rate * mu * variance;
    }
    return diffusion;
}

/* Solves drift C + C drift' + diag(noise) = 0 by following it to rest. */
static struct matrix stationary_covariance(const struct diffusion *diffusion)
{
    const struct matrix *drift = &diffusion->drift;
    struct matrix covariance = {0};
    for (unsigned step = 0; step < 5000; step++) {
        for (size_t i = 0; i < PAIRS; i++) {
            for (size_t j = 0; j < PAIRS; j++) {
                double change = i == j ? diffusion->noise[i] : 0;
                for (size_t k = 0; k < PAIRS; k++)
                    change += drift->at[i][k] * covariance.at[k][j] +
                              covariance.at[i][k] * drift->at[j][k];
                covariance.at[i][j] += 0.2 * change;
            }
        }
    }
    return covariance;
}

enum { RUNS = 800 };

static struct matrix sample_covariance(struct known known, struct experiment_options options,
                                       unsigned ticks)
{
    double step = qlearn_step_size(&options.params.step_size, ticks);
    struct matrix covariance = {0};
    for (options.seed = 0; options.seed < RUNS; options.seed++) {
        struct experiment *experiment = experiment_create(known.mdp, &options);
        while (experiment->ticks < ticks)
            experiment_tick(experiment);
        double error[PAIRS];
        for (size_t i = 0; i < PAIRS; i++)
            error[i] = experiment_entry(experiment, i).q - known.mdp->q_star[i];
        for (size_t i = 0; i < PAIRS; i++)
            for (size_t j = 0; j < PAIRS; j++)
                covariance.at[i][j] += error[i] * error[j] / step / RUNS;
        experiment_destroy(experiment);
    }
    return covariance;
}

/* The largest difference of any element, in standard errors of the sample. */
static double mismatch(const struct matrix *sample, const struct diffusion *diffusion)
{
    struct matrix c = stationary_covariance(diffusion);
    double largest = 0;
    for (size_t i = 0; i < PAIRS; i++) {
        for (size_t j = 0; j < PAIRS; j++) {
            double error = sqrt((c.at[i][i] * c.at[j][j] + c.at[i][j] * c.at[i][j]) / RUNS);
            largest = fmax(largest, fabs(sample->at[i][j] - c.at[i][j]) / error);
        }
    }
    return largest;
}

static void the_scaled_error_has_the_predicted_covariance(void **unused)
{
    (void)unused;
    static const struct {
        const char *name;
        enum experiment_form form;
        struct qlearn_step_size step_size;
        double discount;
    } cases[] = {
        {"synchronous, 1/k", EXPERIMENT_SYNCHRONOUS, {1, 0, 1}, 0.2},
        {"synchronous, k^-0.6", EXPERIMENT_SYNCHRONOUS, {1, 0, 0.6}, 0.6},
        {"asynchronous, 4/(k+3)", EXPERIMENT_ASYNCHRONOUS, {4, 3, 1}, 0.6},
        {"asynchronous, constant", EXPERIMENT_ASYNCHRONOUS, {0.025, 0, 0}, 0.6},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct known known = known_from_json(json_loads(two_states, 0, NULL), cases[i].discount);
        struct experiment_options options = experiment_options(known.mdp, cases[i].form);
        options.params.step_size = cases[i].step_size;
        options.delay = 3;
        struct matrix sample = sample_covariance(known, options, 1500);

        struct experiment *experiment = experiment_create(known.mdp, &options);
        struct diffusion diffusion = predict_diffusion(known, experiment);
        double predicted = mismatch(&sample, &diffusion);
        for (size_t row = 0; row < PAIRS; row++)
            for (size_t column = 0; column < PAIRS; column++)
                diffusion.drift.at[row][column] *= row == column;
        double uncoupled = mismatch(&sample, &diffusion);
        print_message("%-24s off by %.1f standard errors; by %.1f if successors are ignored\n",
                      cases[i].name, predicted, uncoupled);
        assert_true(predicted < 3.5);
        assert_true(uncoupled > 7);
        experiment_destroy(experiment);
        known_free(known);
    }
}

enum { STAGES = 3, LEAST_SAMPLE = 10 /* bars, to judge one MDP by itself */ };
static const uint64_t stage_visits[STAGES] = {30, 300, 3000};

struct tally {
    double pairs, bars, covered, bar_sum, error_sum;
};

/* The sum of the true errors of the pairs whose bar is known. */
static double error_under_bars(const struct experiment *experiment)
{
    double sum = 0;
    for (size_t pair = 0; pair < experiment->mdp->pair_count; pair++) {
        struct qlearn_entry entry = experiment_entry(experiment, pair);
        sum += isinf(entry.error) ? 0 : fabs(entry.q - experiment->mdp->q_star[pair]);
    }
    return sum;
}

static void tally_model(struct model model, struct qlearn_step_size step_size,
                        struct tally tallies[STAGES])
{
    for (unsigned seed = 1000; seed < 1012; seed++) {
        struct known known = known_builtin(model, seed);
        struct experiment_options options = experiment_options(known.mdp, seed % EXPERIMENT_FORMS);
        options.seed = seed;
        if (step_size.scale > 0)
            options.params.step_size = step_size;
        struct experiment *experiment = experiment_create(known.mdp, &options);
        for (unsigned stage = 0; stage < STAGES; stage++) {
            struct experiment_score score = score_after(experiment, known, stage_visits[stage]);
            tallies[stage].pairs += (double)known.mdp->pair_count;
            tallies[stage].bars += (double)score.bars;
            tallies[stage].covered += (double)score.covered;
            tallies[stage].bar_sum += score.bar_sum / known.size;
            tallies[stage].error_sum += error_under_bars(experiment) / known.size;
        }
        experiment_destroy(experiment);
        known_free(known);
    }
}

static void the_bars_cover_q_star_early_and_late(void **unused)
{
    (void)unused;
    static const struct model models[] = {
        {"forest", 0.9, 3, 0}, {"forest", 0.8, 4, 0}, {"chain", 1, 12, 0},    {"path", 1, 9, 0},
        {"path", 0.9, 12, 0},  {"random", 0.9, 6, 4}, {"random", 0.7, 12, 2}, {"random", 0.2, 3, 5},
    };
    static const struct {
        const char *name;
        struct qlearn_step_size step_size;
    } steps[] = {{"default", {0, 0, 0}}, {"k^-0.7", {1, 0, 0.7}}, {"0.05", {0.05, 0, 0}}};

    print_message("Step     Visits  Known  Covered  Worst MDP  Bar / error\n");
    for (size_t s = 0; s < COUNT(steps); s++) {
        struct tally all[STAGES] = {0};
        double worst[STAGES] = {1, 1, 1};
        for (size_t m = 0; m < COUNT(models); m++) {
            struct tally before[STAGES] = {all[0], all[1], all[2]};
            tally_model(models[m], steps[s].step_size, all);
            for (unsigned i = 0; i < STAGES; i++) {
                double bars = all[i].bars - before[i].bars;
                if (bars >= LEAST_SAMPLE)
                    worst[i] = fmin(worst[i], (all[i].covered - before[i].covered) / bars);
            }
        }
        for (unsigned i = 0; i < STAGES; i++) {
            double width = all[i].bar_sum / all[i].error_sum;
            print_message("%-8s %6u %5.0f%% %7.1f%% %9.1f%% %12.1f\n", steps[s].name,
                          (unsigned)stage_visits[i], 100 * all[i].bars / all[i].pairs,
                          100 * all[i].covered / all[i].bars, 100 * worst[i], width);
            assert_true(all[i].covered >= 0.9 * all[i].bars && worst[i] >= 0.9);
            assert_true(width < 10);
        }
        assert_true(all[STAGES - 1].bars >= 0.99 * all[STAGES - 1].pairs);
    }
}

/* Each action gets the same text, so all are tied, and every minimum is a lucky one. */
static json_t *tied_actions(unsigned count, const char *text)
{
    json_t *actions = json_object();
    for (unsigned i = 0; i < count; i++)
        json_object_set_new(actions, (char[]){(char)('a' + i), 0}, json_loads(text, 0, NULL));
    return actions;
}

static void the_bars_allow_for_ties_and_rare_costs(void **unused)
{
    (void)unused;
    static const char noisy[] = "{\"cost\": 1, \"noise\": 1, \"next\": \"a\"}";
    static const char risky[] = "{\"cost\": 1, \"next\": {\"a\": 0.99, \"crash\": 0.01}}";
    static const char crash[] = "{\"cost\": 100, \"next\": \"a\"}";
    json_t *sources[2] = {
        json_pack("{s:{s:o}}", "states", "a", tied_actions(8, noisy)),
        json_pack("{s:{s:o, s:o}}", "states", "a", tied_actions(3, risky), "crash",
                  tied_actions(1, crash)),
    };
    for (size_t i = 0; i < 2; i++) {
        struct known known = known_from_json(sources[i], 0.9);
        struct experiment_options options = experiment_options(known.mdp, EXPERIMENT_TRAJECTORY);
        size_t covered = 0;
        for (options.seed = 0; options.seed < 40; options.seed++) {
            struct experiment *experiment = experiment_create(known.mdp, &options);
            covered += score_after(experiment, known, 3000).covered;
            experiment_destroy(experiment);
        }
        assert_true(covered >= 36 * known.mdp->pair_count);
        known_free(known);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scaled_error_has_the_predicted_covariance),
        cmocka_unit_test(the_bars_cover_q_star_early_and_late),
        cmocka_unit_test(the_bars_allow_for_ties_and_rare_costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
