/* The learner's arithmetic, parameters, records and traces. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "qlearn/qlearn.h"

/* Linked with --wrap, so that the n-th allocation from now can be made to fail. */
static int allocations_left = -1;

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *items, size_t count, size_t size);

static bool allocation_fails(void)
{
    return allocations_left >= 0 && allocations_left-- == 0;
}

void *__wrap_malloc(size_t size)
{
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_reallocarray(void *items, size_t count, size_t size)
{
    return allocation_fails() ? NULL : __real_reallocarray(items, count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

enum { STATES = 6, ACTIONS = 5 };

/* With steps 1/k, the Q-value of an absorbing transition is the mean of its costs. */
static const struct qlearn_params averaging = {
    .actions = ACTIONS, .discount = 0.5, .step_size = {1, 0, 1}, .bound = {100, 2, false}};

static struct qlearn_result pay(struct qlearn *table, uint64_t state, uint32_t action, double cost)
{
    return qlearn_apply(table, state, action, &(struct qlearn_estimate){.q = cost});
}

static void assert_same(const struct qlearn *a, const struct qlearn *b)
{
    struct qlearn_header headers[] = {qlearn_header(a), qlearn_header(b)};
    assert_memory_equal(&headers[0], &headers[1], sizeof headers[0]);
    assert_int_equal(qlearn_pair_count(a), qlearn_pair_count(b));
    for (size_t i = 0; i < qlearn_pair_count(a); i++) {
        struct qlearn_record records[] = {qlearn_record_at(a, i), qlearn_record_at(b, i)};
        assert_memory_equal(&records[0], &records[1], sizeof records[0]);
    }
}

/* The algorithm as the paper writes it, on a dense table. */
struct dense {
    struct qlearn_params params;
    double q[STATES][ACTIONS];
    double saved[STATES][ACTIONS];
    bool can_restore;
    unsigned visits[STATES][ACTIONS];
    unsigned sigma;
};

static void dense_reset(struct dense *dense)
{
    const struct qlearn_params *params = &dense->params;
    for (unsigned state = 0; state < STATES; state++)
        for (unsigned action = 0; action < ACTIONS; action++)
            dense->q[state][action] = params->reset_function ? params->reset_function(state, action)
                                                             : params->reset_value;
}

static uint32_t dense_best(const struct dense *dense, uint64_t state, struct qlearn_actions allowed)
{
    uint32_t best = ACTIONS;
    for (uint32_t action = 0; action < ACTIONS; action++) {
        bool listed = allowed.count == 0;
        for (size_t i = 0; i < allowed.count; i++)
            listed |= allowed.list[i] == action;
        if (listed && (best == ACTIONS || dense->q[state][action] < dense->q[state][best]))
            best = action;
    }
    return best;
}

static enum qlearn_status dense_update(struct dense *dense, const struct qlearn_transition *step)
{
    const struct qlearn_params *params = &dense->params;
    double future = 0;
    if (step->next != QLEARN_ABSORBING)
        future = dense->q[step->next][dense_best(dense, step->next, step->allowed)];
    double k = ++dense->visits[step->state][step->action];
    double size =
        params->step_size.scale / pow(k + params->step_size.offset, params->step_size.power);
    double *q = &dense->q[step->state][step->action];
    double candidate = *q + size * (step->cost + params->discount * future - *q);
    if (fabs(candidate) <= params->bound.initial * pow(params->bound.growth, dense->sigma)) {
        *q = candidate;
        return QLEARN_UPDATED;
    }
    memcpy(dense->saved, dense->q, sizeof dense->q);
    dense->can_restore = true;
    dense->sigma++;
    dense_reset(dense);
    return QLEARN_TRUNCATED;
}

static void assert_matches(const struct qlearn *table, const struct dense *dense)
{
    assert_int_equal(qlearn_header(table).sigma, dense->sigma);
    for (unsigned state = 0; state < STATES; state++) {
        for (unsigned action = 0; action < ACTIONS; action++) {
            struct qlearn_entry entry = qlearn_entry(table, state, action);
            assert_true(fabs(entry.q - dense->q[state][action]) < 1e-9);
            assert_int_equal(entry.visits, dense->visits[state][action]);
            assert_true(entry.error >= 0);
        }
        assert_int_equal(qlearn_best(table, state, QLEARN_ALL_ACTIONS),
                         dense_best(dense, state, QLEARN_ALL_ACTIONS));
    }
}

static struct qlearn_transition random_transition(struct random *random, uint32_t list[ACTIONS])
{
    struct qlearn_transition step = {.allowed.list = list};
    step.state = random_below(random, STATES);
    step.action = random_below(random, ACTIONS);
    step.cost = random_below(random, 25) ? random_normal(random) : 1e12;
    step.next = random_below(random, 5) ? random_below(random, STATES) : QLEARN_ABSORBING;
    step.allowed.count = random_below(random, ACTIONS);
    for (size_t i = 0; i < ACTIONS; i++)
        list[i] = random_below(random, ACTIONS);
    return step;
}

/* A restart: saves the changed records, and returns a table loaded from all that were saved. */
static struct qlearn *reload(struct qlearn *table, struct qlearn_record *disk)
{
    for (size_t index; qlearn_take_changed(table, &index);)
        disk[index] = qlearn_record_at(table, index);
    struct qlearn *loaded = qlearn_create(qlearn_params(table));
    struct qlearn_header header = qlearn_header(table);
    assert_null(qlearn_load_header(loaded, &header).reason);
    for (size_t index = 0; index < qlearn_pair_count(table); index++)
        assert_null(qlearn_load_record(loaded, &disk[index]).reason);
    assert_int_equal(qlearn_changed_count(loaded), 0);
    assert_same(table, loaded);
    qlearn_destroy(table);
    return loaded;
}

static void follow_dense_table(const struct qlearn_params *params, uint64_t seed)
{
    struct random random = {seed};
    struct qlearn_record disk[STATES * ACTIONS];
    struct dense dense = {.params = *params};
    dense_reset(&dense);
    struct qlearn *table = qlearn_create(params);
    for (unsigned i = 1; i <= 600; i++) {
        uint32_t list[ACTIONS];
        struct qlearn_transition step = random_transition(&random, list);
        struct qlearn_result result = qlearn_update(table, &step);
        assert_int_equal(result.status, dense_update(&dense, &step));
        assert_true(result.q == qlearn_value(table, step.state, step.action));
        assert_int_equal(qlearn_header(table).updates, i);
        if (random_below(&random, 20) == 0) {
            assert_int_equal(qlearn_restore(table), dense.can_restore);
            if (dense.can_restore)
                memcpy(dense.q, dense.saved, sizeof dense.q);
            dense.can_restore = false;
        }
        if (random_below(&random, 20) == 0)
            table = reload(table, disk);
        assert_matches(table, &dense);
    }
    assert_true(dense.sigma > 5);
    qlearn_destroy(table);
}

static double sloped_reset(uint64_t state, uint32_t action)
{
    return 0.25 * (double)state - 0.125 * action;
}

static void updates_truncations_and_restores_match_a_dense_table(void **unused)
{
    (void)unused;
    static const struct qlearn_step_size steps[] = {{1, 0, 1}, {1, 0, 0}, {2, -0.5, 0.6}};
    for (unsigned seed = 0; seed < 36; seed++) {
        struct qlearn_params params = {
            .actions = ACTIONS,
            .discount = seed % 2 ? 1 : 0.9,
            .step_size = steps[seed % 3],
            .bound = {2, 1.25, false},
            .reset_value = seed % 5 - 2.0,
            .reset_function = seed >= 24 ? sloped_reset : NULL,
        };
        follow_dense_table(&params, seed);
    }
}

static void a_value_on_the_bound_stays_and_an_overflow_truncates(void **unused)
{
    (void)unused;
    struct qlearn *table = qlearn_create(&averaging);
    assert_int_equal(pay(table, 0, 0, -100).status, QLEARN_UPDATED);
    assert_int_equal(pay(table, 1, 0, nextafter(100, 101)).status, QLEARN_TRUNCATED);
    assert_true(qlearn_bound(table) == 200);
    for (unsigned i = 0; i < 2000; i++)
        assert_int_equal(pay(table, 2, 0, i % 2 ? INFINITY : NAN).status, QLEARN_TRUNCATED);
    assert_true(qlearn_bound(table) == DBL_MAX);

    struct qlearn_record disk[4];
    assert_true(pay(table, 3, 0, DBL_MAX).q == DBL_MAX);
    table = reload(table, disk);
    assert_int_equal(pay(table, 3, 0, -DBL_MAX).status, QLEARN_TRUNCATED);
    qlearn_destroy(table);
}

static void assert_fault(struct qlearn_fault fault, const char *field)
{
    assert_non_null(fault.reason);
    assert_string_equal(fault.field, field);
}

static void step_sizes_must_satisfy_condition_5_or_be_constant(void **unused)
{
    (void)unused;
    static const struct {
        struct qlearn_step_size step_size;
        const char *field;
    } cases[] = {
        {{1, 0, 1}, NULL},
        {{50, -0.5, 0.51}, NULL},
        {{1, 0, 0}, NULL},
        {{1, 0, 0.5}, "step_size.power"},
        {{1, 0, 1.01}, "step_size.power"},
        {{1, 0, -1}, "step_size.power"},
        {{1, 0, NAN}, "step_size.power"},
        {{1.5, 0, 0}, "step_size.scale"},
        {{0, 0, 1}, "step_size.scale"},
        {{1, -1, 1}, "step_size.offset"},
    };
    struct qlearn_params params = averaging;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        params.step_size = cases[i].step_size;
        if (cases[i].field)
            assert_fault(qlearn_check_params(&params), cases[i].field);
        else
            assert_null(qlearn_check_params(&params).reason);
    }
}

static void defaults_are_sound_and_unsound_parameters_are_named(void **unused)
{
    (void)unused;
    for (unsigned i = 0; i <= 2000; i++) {
        struct qlearn_params params = qlearn_default_params(2, i / 2000.0);
        assert_null(qlearn_check_params(&params).reason);
        assert_true(qlearn_step_size(&params.step_size, 1) <= 1);
    }
    struct qlearn_params params = averaging;
    params.reset_value = -101;
    assert_fault(qlearn_check_params(&params), "reset_value");
    params.bound.growth = 1;
    assert_fault(qlearn_check_params(&params), "bound.growth");
    params.bound.initial = 0;
    assert_fault(qlearn_check_params(&params), "bound.initial");
    params = qlearn_default_params(2, 1.5);
    assert_fault(qlearn_check_params(&params), "discount");
    params.actions = 0;
    assert_fault(qlearn_check_params(&params), "actions");
}

static void states_and_actions_may_be_many_and_sparse(void **unused)
{
    (void)unused;
    enum { COUNT = 20000 };
    struct qlearn_params params = averaging;
    params.actions = UINT32_MAX;
    struct qlearn *table = qlearn_create(&params);
    for (uint32_t i = 0; i < COUNT; i++)
        pay(table, QLEARN_MAX_INTEGER - ((uint64_t)i << 32), UINT32_MAX - 1 - i, -1);
    assert_int_equal(qlearn_changed_count(table), COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        struct qlearn_entry entry = qlearn_entry_at(table, i);
        assert_int_equal(entry.state, QLEARN_MAX_INTEGER - ((uint64_t)i << 32));
        assert_int_equal(qlearn_best(table, entry.state, QLEARN_ALL_ACTIONS), UINT32_MAX - 1 - i);
    }
    qlearn_destroy(table);
}

static void exploring_stays_within_the_allowed_actions(void **unused)
{
    (void)unused;
    struct qlearn *table = qlearn_create(&averaging);
    pay(table, 0, 0, -9);
    pay(table, 0, 3, -1);
    struct random random = {1};
    unsigned chosen[ACTIONS] = {0};
    for (unsigned i = 0; i < 10000; i++)
        chosen[qlearn_choose(table, 0, (struct qlearn_actions){(uint32_t[]){4, 3}, 2}, 0.2,
                             &random)]++;
    assert_int_equal(chosen[3] + chosen[4], 10000);
    assert_in_range(chosen[4], 900, 1100);
    qlearn_destroy(table);
}

static void a_bar_is_unknown_at_first_and_after_a_truncation(void **unused)
{
    (void)unused;
    struct qlearn *table = qlearn_create(&averaging);
    for (unsigned i = 0; i < 400; i++) {
        assert_int_equal(isinf(qlearn_entry(table, 0, 0).error) != 0, i < 10);
        pay(table, 0, 0, i % 2 ? 1 : -1);
    }
    double error = qlearn_entry(table, 0, 0).error;
    double textbook = 1.96 / sqrt(400); /* for a plain mean */
    assert_true(error > textbook && error < 1.2 * textbook);
    pay(table, 1, 0, 1e9);
    pay(table, 0, 0, 1);
    assert_true(isinf(qlearn_entry(table, 0, 0).error));
    assert_true(qlearn_restore(table));
    assert_true(fabs(qlearn_entry(table, 0, 0).error - error) < 1e-4);
    qlearn_destroy(table);
}

static void damaged_records_are_refused(void **unused)
{
    (void)unused;
    struct qlearn *table = qlearn_create(&averaging);
    assert_fault(qlearn_load_header(table, &(struct qlearn_header){0, 0, 2, 1}), "epoch");
    assert_fault(qlearn_load_header(table, &(struct qlearn_header){0, 3, 2, 3}), "saved_epoch");
    assert_fault(qlearn_load_header(table, &(struct qlearn_header){0, UINT64_MAX, 1, 1}), "sigma");
    const struct qlearn_record good = {.visits = 1, .latest = {1, {5, 1, 1, 0.5, 5}}};
    for (size_t i = 0; i < 2 * (size_t)QLEARN_RECORD_FIELDS; i++) {
        const struct qlearn_field *field = &qlearn_record_fields[i / 2];
        struct qlearn_record record = good;
        void *member = (char *)&record + field->offset;
        bool wildly = i % 2 || field->offset == offsetof(struct qlearn_record, state);
        if (field->is_real)
            *(double *)member = wildly ? NAN : -101;
        else if (field->offset == offsetof(struct qlearn_record, visits))
            *(uint64_t *)member = wildly ? UINT64_MAX : 0;
        else
            *(uint64_t *)member = wildly ? UINT64_MAX : ACTIONS;
        assert_fault(qlearn_load_record(table, &record), field->name);
    }
    assert_null(qlearn_load_record(table, &good).reason);
    assert_fault(qlearn_load_record(table, &good), "action");
    assert_int_equal(qlearn_pair_count(table), 1);
    qlearn_destroy(table);
}

static void train(struct qlearn *table, struct random *random, unsigned updates)
{
    for (unsigned i = 0; i < updates; i++) {
        uint32_t list[ACTIONS];
        struct qlearn_transition step = random_transition(random, list);
        qlearn_update(table, &step);
    }
}

static void a_lack_of_memory_changes_nothing(void **unused)
{
    (void)unused;
    struct random random = {1};
    struct qlearn *table = qlearn_create(&averaging);
    struct qlearn *twin = qlearn_create(&averaging);
    struct qlearn *replayed = qlearn_create(&averaging);
    qlearn_start_trace(table);
    unsigned failures = 0;
    for (unsigned i = 0; i < 30000; i++) {
        uint32_t list[ACTIONS];
        struct qlearn_transition step = random_transition(&random, list);
        step.state += (uint64_t)STATES * random_below(&random, 2000);
        allocations_left = (int)random_below(&random, 8);
        enum qlearn_status status = qlearn_update(table, &step).status;
        allocations_left = -1;
        if (status == QLEARN_NO_MEMORY)
            failures++;
        else
            qlearn_update(twin, &step);
    }
    assert_true(failures > 1000 && qlearn_pair_count(table) > 10000);
    assert_same(table, twin);
    struct qlearn_trace trace = qlearn_take_trace(table);
    assert_true(qlearn_replay(replayed, &trace));
    assert_same(table, replayed);
    free(trace.words);
    qlearn_destroy(replayed);
    qlearn_destroy(table);
    qlearn_destroy(twin);
}

static void a_replayed_trace_repeats_updates_truncations_and_restores(void **unused)
{
    (void)unused;
    uint64_t truncations = 0;
    for (unsigned seed = 0; seed < 200; seed++) {
        struct random random = {seed};
        struct qlearn *table = qlearn_create(&averaging);
        train(table, &random, seed % 4 * 20);
        struct qlearn *twin = qlearn_create(&averaging);
        train(twin, &(struct random){seed}, seed % 4 * 20);
        qlearn_start_trace(table);
        for (unsigned batch = 0; batch < 3; batch++) {
            train(table, &random, 30);
            qlearn_restore(table);
            struct qlearn_trace trace = qlearn_take_trace(table);
            assert_true(qlearn_replay(twin, &trace));
            assert_same(table, twin);
            free(trace.words);
        }
        truncations += qlearn_header(table).sigma;
        qlearn_destroy(table);
        qlearn_destroy(twin);
    }
    assert_true(truncations > 0);
}

static void a_replay_skips_what_is_cut_short_or_does_not_fit(void **unused)
{
    (void)unused;
    struct qlearn *table = qlearn_create(&averaging);
    qlearn_start_trace(table);
    const uint32_t first[] = {0}, last[] = {ACTIONS - 1};
    const struct qlearn_transition steps[] = {
        {.action = ACTIONS - 1}, {.allowed = {last, 1}}, {.cost = 7}, {.allowed = {first, 1}}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        qlearn_update(table, &steps[i]);
    struct qlearn_trace trace = qlearn_take_trace(table);
    trace.count--;
    struct qlearn_params params = averaging;
    params.actions = 1;
    struct qlearn *narrow = qlearn_create(&params);
    assert_true(qlearn_replay(narrow, &trace));
    assert_int_equal(qlearn_header(narrow).updates, 1);
    assert_true(qlearn_value(narrow, 0, 0) == 7);
    free(trace.words);
    qlearn_destroy(narrow);
    qlearn_destroy(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updates_truncations_and_restores_match_a_dense_table),
        cmocka_unit_test(a_value_on_the_bound_stays_and_an_overflow_truncates),
        cmocka_unit_test(step_sizes_must_satisfy_condition_5_or_be_constant),
        cmocka_unit_test(defaults_are_sound_and_unsound_parameters_are_named),
        cmocka_unit_test(states_and_actions_may_be_many_and_sparse),
        cmocka_unit_test(exploring_stays_within_the_allowed_actions),
        cmocka_unit_test(a_bar_is_unknown_at_first_and_after_a_truncation),
        cmocka_unit_test(damaged_records_are_refused),
        cmocka_unit_test(a_lack_of_memory_changes_nothing),
        cmocka_unit_test(a_replayed_trace_repeats_updates_truncations_and_restores),
        cmocka_unit_test(a_replay_skips_what_is_cut_short_or_does_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
