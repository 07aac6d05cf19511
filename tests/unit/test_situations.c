/*
 * Situations that people who run unbalanced codes report, played against the real advisor. Each
 * check prints its figure beside a bound. A ratio is lost time, over the best schedule's or over
 * the advisor's own in the same runs without the disturbance.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "trial.h"

#define STEP_SECONDS 0.1
#define CLOCK_READING 1.8e9

enum { STEPS = 1000, REMAP_COST = 3 };

static const char *const REPORTINGS[] = {"seconds", "work units", "step times"};

static bool missed;

static __attribute__((format(printf, 3, 4))) void expect(double figure, double bound,
                                                         const char *format, ...)
{
    va_list arguments;
    bool met = figure <= bound;
    print_message("%s %7.3f <= %-5g ", met ? "      " : "MISSED", figure, bound);
    va_start(arguments, format);
    vprint_message(format, arguments);
    va_end(arguments);
    print_message("\n");
    missed |= !met;
}

/* Runs one situation to its end, so that all of its figures are printed. */
static void check(void **state)
{
    void (*const *situation)(void) = *state;
    missed = false;
    (*situation)();
    assert_false(missed);
}

static void expect_near_best(struct trial trial, double cold, double warm, const char *what)
{
    double best = trial_best(trial);
    expect(trial_cold(trial).lost / best, cold, "%s: cold / best", what);
    expect(trial_warm(trial).lost / best, warm, "%s: warm / best", what);
}

static void expect_near(struct trial trial, struct trial plain, double cold, double warm,
                        const char *what)
{
    const char *reporting = REPORTINGS[trial.reporting];
    expect(trial_cold(trial).lost / trial_cold(plain).lost, cold, "%s, %s: cold / undisturbed",
           what, reporting);
    expect(trial_warm(trial).lost / trial_warm(plain).lost, warm, "%s, %s: warm / undisturbed",
           what, reporting);
}

static void expect_few_remaps(struct trial trial, double cold, double warm, const char *what)
{
    expect((double)trial_cold(trial).remaps / TRIAL_RUNS, cold, "%s: cold, remaps a run", what);
    expect((double)trial_warm(trial).remaps / TRIAL_RUNS, warm, "%s: warm, remaps a run", what);
}

/* Workloads */

static void drift(struct scene *scene)
{
    scene_drift(scene, 4, 0.0007);
}

static void slow_drift(struct scene *scene)
{
    scene_drift(scene, 4, 0.0002);
}

static void rest(struct scene *scene)
{
    scene_drift(scene, 4, 0);
}

static void drift_rest_drift(struct scene *scene)
{
    scene_drift(scene, 4, scene->time < 0.3 || scene->time > 0.7 ? 0.0015 : 0);
}

static void heavy_object(struct scene *scene)
{
    slow_drift(scene);
    scene->work[100] += (double)(scene->side * scene->side);
}

static void growing_work(struct scene *scene)
{
    double growth = pow(10, scene->time);
    drift(scene);
    for (size_t cell = 0; cell < scene->side * scene->side; cell++)
        scene->work[cell] *= growth;
}

static struct workload_model model_of(void (*paint)(struct scene *scene))
{
    return (struct workload_model){.paint = paint,
                                   .steps = STEPS,
                                   .ranks = 8,
                                   .side = 32,
                                   .step_seconds = STEP_SECONDS,
                                   .jitter = 0.01,
                                   .overhead = 0.1};
}

static struct workload_model model_named(const char *name)
{
    const struct workload_model *model = models_for_tuning;
    while (strcmp(model->name, name) != 0)
        model++;
    return *model;
}

static struct workload drifting;

/* Disturbances */

static void all_ranks_initialise(struct advisor_report *report, size_t step)
{
    if (step == 0)
        *report = (struct advisor_report){.time = 10 * report->time,
                                          .has_loads = report->has_loads,
                                          .max = 10 * report->max,
                                          .mean = 10 * report->mean};
}

static void delay_one_rank(struct advisor_report *report, double seconds)
{
    report->time += seconds;
    report->max += seconds;
    report->mean += seconds / (double)drifting.model.ranks;
}

static void one_rank_initialises(struct advisor_report *report, size_t step)
{
    if (step == 0)
        delay_one_rank(report, 9 * STEP_SECONDS);
}

static void initialise_outside_loads(struct advisor_report *report, size_t step)
{
    report->time *= step == 0 ? 10 : 1;
}

static void one_rank_writes(struct advisor_report *report, size_t step)
{
    if (step % 20 == 19)
        delay_one_rank(report, 4 * STEP_SECONDS);
}

static void write_outside_loads(struct advisor_report *report, size_t step)
{
    report->time += step % 20 == 19 ? 4 * STEP_SECONDS : 0;
}

static void clock_in_time(struct advisor_report *report, size_t step)
{
    report->time = step == STEPS / 4 ? CLOCK_READING : report->time;
}

static void clock_in_one_load(struct advisor_report *report, size_t step)
{
    if (step == STEPS / 4)
        delay_one_rank(report, CLOCK_READING);
}

static void clock_in_first_step(struct advisor_report *report, size_t step)
{
    if (step == 0)
        delay_one_rank(report, CLOCK_READING);
}

static void expect_undisturbed(enum reporting reporting,
                               void (*disturb)(struct advisor_report *report, size_t step),
                               double bound, const char *what)
{
    struct trial plain = trial_plain(&drifting, REMAP_COST);
    plain.reporting = reporting;
    struct trial trial = plain;
    trial.disturb = disturb;
    expect_near(trial, plain, bound, bound, what);
}

/* Situations */

static void the_first_step_is_slow(void)
{
    expect_undisturbed(REPORT_SECONDS, all_ranks_initialise, 1.05, "on all ranks");
    expect_undisturbed(REPORT_SECONDS, one_rank_initialises, 1.05, "on one rank");
    expect_undisturbed(REPORT_WORK, initialise_outside_loads, 1.05, "on all ranks");
    expect_undisturbed(REPORT_TIME, initialise_outside_loads, 1.05, "on all ranks");
}

static void every_20th_step_writes_output(void)
{
    expect_undisturbed(REPORT_SECONDS, one_rank_writes, 1.1, "on one rank");
    expect_undisturbed(REPORT_SECONDS, write_outside_loads, 1.05, "on all ranks");
    expect_undisturbed(REPORT_WORK, write_outside_loads, 1.05, "on all ranks");
    expect_undisturbed(REPORT_TIME, write_outside_loads, 1.1, "on all ranks");
}

static void the_flow_settles_and_moves_again(void)
{
    struct workload workload = workload_create(model_of(drift_rest_drift));
    struct trial trial = trial_plain(&workload, REMAP_COST);
    expect_near_best(trial, 1.25, 1.2, "whole run");
    trial.count_from = 400;
    trial.count_to = 700;
    expect_few_remaps(trial, 1, 1, "last 300 of 400 calm steps");
    workload_destroy(&workload);
}

static void a_restart_begins_badly_balanced(void)
{
    struct workload_model model = model_of(rest);
    model.even_start = true;
    struct workload workload = workload_create(model);
    struct trial trial = trial_plain(&workload, REMAP_COST);
    expect_near_best(trial, 1.5, 1.4, "nothing moves");
    trial.guess = 0;
    expect_near_best(trial, 1.5, 1.4, "without a guess");
    trial.reporting = REPORT_TIME;
    /* Step times alone cannot show that the mapping is good, so a job makes three trials. */
    expect_near_best(trial, 3.2, 3, "step times, without a guess");

    struct advisor_profile profile = trial_trained_profile(trial_plain(&drifting, REMAP_COST));
    double lost = 0;
    trial = trial_plain(&workload, REMAP_COST);
    for (size_t run = 0; run < TRIAL_RUNS; run++)
        lost += trial_play(trial, &profile, run).lost;
    expect(lost / trial_best(trial), 1.5, "trained on balanced starts: warm / best");
    qlearn_destroy(profile.table);
    workload_destroy(&workload);
}

static void one_object_is_too_heavy(void)
{
    struct workload workload = workload_create(model_of(heavy_object));
    expect_near_best(trial_plain(&workload, REMAP_COST), 1.1, 1.1, "a third of all work");
    workload_destroy(&workload);
}

static void a_remap_does_nothing(void)
{
    struct workload_model model = model_of(drift);
    model.blindness = 1;
    struct workload workload = workload_create(model);
    /* The best schedule never remaps, and a job pays for a few remaps as its imbalance grows. */
    expect_near_best(trial_plain(&workload, REMAP_COST), 1.08, 1.07, "drifting load");
    workload_destroy(&workload);
}

/* No remap brings the first mapping back, so only a trained profile can know to keep it. */
static void a_remap_makes_things_worse(void)
{
    struct workload_model model = model_of(rest);
    model.remap_error = 0.2;
    struct workload workload = workload_create(model);
    struct trial trial = trial_plain(&workload, REMAP_COST);
    expect_few_remaps(trial, 10, 3, "nothing moves");
    expect(trial_warm(trial).lost / trial_best(trial), 2, "nothing moves: warm / best");
    workload_destroy(&workload);
}

static void a_remap_costs_25_steps(void)
{
    expect_near_best(trial_plain(&drifting, 25), 1.2, 1.15, "drifting load");
}

static void the_cost_grows_with_the_imbalance(void)
{
    struct workload_model model = model_of(drift);
    model.migration = 20;
    struct workload workload = workload_create(model);
    /*
     * The cost here follows each step's timing noise, which the best
     * schedule foresees: the best fixed interval gets 1.17, and Menon's rule 1.24.
     */
    expect_near_best(trial_plain(&workload, 1), 1.25, 1.25, "1 step, plus 1 for every 5%");
    workload_destroy(&workload);
}

static void the_guess_is_wrong(void)
{
    struct trial plain = trial_plain(&drifting, REMAP_COST), trial = plain;
    trial.guess = REMAP_COST / 100.0;
    expect_near(trial, plain, 1.05, 1.05, "100 times too low");
    trial.guess = REMAP_COST * 100;
    expect_near(trial, plain, 2, 1.05, "100 times too high");
    trial.guess = 0;
    expect_near(trial, plain, 1.05, 1.05, "no guess");
}

static void the_work_grows_tenfold(void)
{
    struct workload workload = workload_create(model_of(growing_work));
    struct trial trial = trial_plain(&workload, REMAP_COST);
    expect_near_best(trial, 1.2, 1.15, "seconds");
    trial.reporting = REPORT_WORK;
    expect_near_best(trial, 1.2, 1.15, "work units");
    trial.reporting = REPORT_TIME;
    expect_near_best(trial, 1.6, 1.6, "step times");
    workload_destroy(&workload);
}

static void only_every_50th_step_can_remap(void)
{
    for (int slow = 0; slow < 2; slow++) {
        struct workload_model model = model_of(slow ? slow_drift : drift);
        model.remap_period = 50;
        struct workload workload = workload_create(model);
        /* The program does not ask, so advice is followed up to 49 steps late. */
        expect_near_best(trial_plain(&workload, REMAP_COST), 1.2, 1.15,
                         slow ? "slow drift" : "drift");
        workload_destroy(&workload);
    }
}

/* Plays the first scored run as `first` says, and two more plainly. Returns all that is lost. */
static double lost_after(struct trial first, struct trial plain, struct advisor_profile *profile)
{
    double lost = 0;
    for (size_t run = 0; run < 3; run++)
        lost += trial_play(run == 0 ? first : plain, profile, run).lost;
    return lost;
}

static void expect_unspoiled(struct trial trial, const char *what)
{
    struct trial plain = trial_plain(&drifting, REMAP_COST);
    plain.reporting = trial.reporting;
    struct advisor_profile clean = trial_trained_profile(plain);
    struct advisor_profile hit = trial_trained_profile(plain);
    expect(lost_after(trial, plain, &hit) / lost_after(plain, plain, &clean), 1.05,
           "%s, %s: that run and the next two / undisturbed", what, REPORTINGS[trial.reporting]);
    assert_int_equal(qlearn_header(hit.table).sigma, qlearn_header(clean.table).sigma);
    qlearn_destroy(clean.table);
    qlearn_destroy(hit.table);
}

static void one_report_holds_a_clock_reading(void)
{
    struct trial trial = trial_plain(&drifting, REMAP_COST);
    for (trial.reporting = REPORT_SECONDS; trial.reporting <= REPORT_TIME; trial.reporting++) {
        trial.disturb = trial.reporting == REPORT_SECONDS ? clock_in_one_load : clock_in_time;
        expect_unspoiled(trial, "in a step");
        trial.disturb = clock_in_first_step;
        expect_unspoiled(trial, "in the first step");
        struct trial remap = trial;
        remap.disturb = NULL;
        remap.first_cost = CLOCK_READING;
        expect_unspoiled(remap, "in a remap's cost");
    }
}

/* Each scored run in turn is the third that the profile plays of its new workload. */
static void expect_adapts(struct trial before, struct trial after, const char *what)
{
    double first = 0, third = 0;
    before.guess = after.guess = 0;
    for (size_t run = 0; run < TRIAL_RUNS; run++) {
        struct advisor_profile profile = trial_trained_profile(before);
        first += trial_play(after, &profile, (run + 1) % TRIAL_RUNS).lost;
        trial_play(after, &profile, (run + 2) % TRIAL_RUNS);
        third += trial_play(after, &profile, run).lost;
        qlearn_destroy(profile.table);
    }
    expect(first / trial_cold(after).lost, 1.2, "%s: first run / a new profile", what);
    /* A table that waits out spikes needs more runs to meet enough jumps. */
    expect(third / trial_warm(after).lost, 1.2, "%s: third run / its own profile", what);
}

static void the_problem_size_changes(void)
{
    struct workload_model model = model_of(drift);
    model.ranks = 32;
    model.side = 64;
    model.step_seconds = 100 * STEP_SECONDS;
    struct workload large = workload_create(model);
    struct trial small = trial_plain(&drifting, REMAP_COST);
    expect_adapts(small, trial_plain(&large, 10), "4 times the ranks, steps 100 times as long");
    expect_adapts(trial_plain(&large, 10), small, "and back");
    workload_destroy(&large);
}

static void another_workload_takes_over(void)
{
    struct workload spiky = workload_create(model_named("stiff-chemistry"));
    struct workload jumpy = workload_create(model_named("throttling"));
    expect_adapts(trial_plain(&spiky, REMAP_COST), trial_plain(&jumpy, REMAP_COST),
                  "spikes, then jumps");
    expect_adapts(trial_plain(&jumpy, REMAP_COST), trial_plain(&spiky, REMAP_COST),
                  "jumps, then spikes");
    workload_destroy(&spiky);
    workload_destroy(&jumpy);
}

static void reports_are_partial(void)
{
    struct trial full = trial_plain(&drifting, REMAP_COST), trial = full;
    trial.reporting = REPORT_WORK;
    expect_near(trial, full, 1.05, 1.05, "beside full reports");
    trial.reporting = REPORT_TIME;
    expect_near(trial, full, 1.2, 1.2, "beside full reports");
}

static void learning_beats_learning_off(void)
{
    double logs = 0, count = 0;
    for (const struct workload_model *model = models_for_tuning; model->name; model++, count++) {
        struct workload workload = workload_create(*model);
        struct trial learning = trial_plain(&workload, REMAP_COST), frozen = learning;
        frozen.frozen = true;
        logs += log(trial_warm(learning).lost / trial_warm(frozen).lost);
        workload_destroy(&workload);
    }
    expect(exp(logs / count), 0.98, "geometric mean over the tuning models: warm / learning off");
}

static void timing_and_weights_each_earn_their_part(void)
{
    enum { WEIGHTS = 1, ADVICE = 2, POLICIES = 4 };
    static const char *const NAMES[] = {"Stop-At-Rise", "Stop-At-Rise with weights", "advice",
                                        "advice with weights"};
    double logs[POLICIES] = {0}, count = 0;
    for (const struct workload_model *model = models_held_out; model->name; model++, count++) {
        struct workload workload = workload_create(*model);
        struct trial trial = trial_plain(&workload, REMAP_COST);
        double best = trial_best(trial);
        for (int policy = 0; policy < POLICIES; policy++) {
            trial.weights = policy & WEIGHTS;
            trial.stop_at_rise = !(policy & ADVICE);
            logs[policy] += log(trial_warm(trial).lost / best);
        }
        workload_destroy(&workload);
    }
    for (int policy = 0; policy < POLICIES; policy++)
        print_message("%14.3f %s: warm / best\n", exp(logs[policy] / count), NAMES[policy]);
    expect(exp((logs[ADVICE | WEIGHTS] - logs[WEIGHTS]) / count), 1,
           "with weights: advice / Stop-At-Rise");
    expect(exp((logs[ADVICE | WEIGHTS] - logs[ADVICE]) / count), 1, "with advice: weights / none");
}

/* clang-format off */
#define SITUATION(name) {#name, check, NULL, NULL, &(void (*)(void)){name}}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        SITUATION(the_first_step_is_slow),
        SITUATION(every_20th_step_writes_output),
        SITUATION(the_flow_settles_and_moves_again),
        SITUATION(a_restart_begins_badly_balanced),
        SITUATION(one_object_is_too_heavy),
        SITUATION(a_remap_does_nothing),
        SITUATION(a_remap_makes_things_worse),
        SITUATION(a_remap_costs_25_steps),
        SITUATION(the_cost_grows_with_the_imbalance),
        SITUATION(the_guess_is_wrong),
        SITUATION(the_work_grows_tenfold),
        SITUATION(only_every_50th_step_can_remap),
        SITUATION(one_report_holds_a_clock_reading),
        SITUATION(the_problem_size_changes),
        SITUATION(another_workload_takes_over),
        SITUATION(reports_are_partial),
        SITUATION(learning_beats_learning_off),
        SITUATION(timing_and_weights_each_earn_their_part),
    };
    drifting = workload_create(model_of(drift));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    workload_destroy(&drifting);
    return failures;
}
