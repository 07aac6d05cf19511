/* The recursion, and the look-ups that it and its users need. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "qlearn/error_bar.h"
#include "qlearn/table.h"

static const struct qlearn_estimate unlearned = {.start_weight = 1};

/* What the pair, which may be NULL, has learned in this epoch. Read its q with value_of. */
static inline const struct qlearn_estimate *estimate_of(const struct qlearn *table,
                                                        const struct pair *pair)
{
    uint64_t epoch = table->header.epoch;
    if (pair && pair->latest.epoch == epoch)
        return &pair->latest.estimate;
    return pair && pair->saved && pair->saved->epoch == epoch ? &pair->saved->estimate : &unlearned;
}

static inline double value_of(const struct qlearn *table, uint64_t state, uint32_t action,
                              const struct qlearn_estimate *estimate)
{
    const struct qlearn_params *params = &table->params;
    if (estimate != &unlearned)
        return estimate->q;
    return params->reset_function ? params->reset_function(state, action) : params->reset_value;
}

double qlearn_value(const struct qlearn *table, uint64_t state, uint32_t action)
{
    return value_of(table, state, action, estimate_of(table, table_pair(table, state, action)));
}

uint64_t qlearn_visits(const struct qlearn *table, uint64_t state, uint32_t action)
{
    const struct pair *pair = table_pair(table, state, action);
    return pair ? pair->visits : 0;
}

static struct qlearn_entry make_entry(const struct qlearn *table, uint64_t state, uint32_t action,
                                      const struct pair *pair)
{
    const struct qlearn_estimate *estimate = estimate_of(table, pair);
    double q = value_of(table, state, action, estimate);
    uint64_t visits = pair ? pair->visits : 0;
    return (struct qlearn_entry){state, action, q, visits,
                                 error_bar(estimate, visits, &table->params.step_size)};
}

struct qlearn_entry qlearn_entry(const struct qlearn *table, uint64_t state, uint32_t action)
{
    return make_entry(table, state, action, table_pair(table, state, action));
}

struct qlearn_entry qlearn_entry_at(const struct qlearn *table, size_t index)
{
    assert(index < table->pair_count);
    const struct pair *pair = table_pair_at(table, index);
    return make_entry(table, table_place(table, index)->row->state, pair->action, pair);
}

/* The search for the least Q-value of one state. */
struct minimum {
    double q;
    uint32_t action;
    const struct qlearn_estimate *estimate; /* for its error only */
    struct candidates candidates;
};

static inline void consider(struct minimum *least, const struct qlearn *table, uint64_t state,
                            uint32_t action, const struct pair *pair)
{
    assert(action < table->params.actions);
    const struct qlearn_estimate *estimate = estimate_of(table, pair);
    double q = value_of(table, state, action, estimate);

    /* No branches here: which action wins is unpredictable. */
    bool wins = (q < least->q) | ((q == least->q) & (action < least->action));
    least->action = wins ? action : least->action;
    least->estimate = wins ? estimate : least->estimate;
    least->q = lesser(q, least->q);
    candidates_add(&least->candidates, q, estimate);
}

/* As a call, this would cost a third of an update's time. */
__attribute__((always_inline)) static inline struct minimum
find_minimum(const struct qlearn *table, uint64_t state, struct qlearn_actions allowed)
{
    const struct row *row = table_row(table, state);
    struct minimum least = {.q = INFINITY, .estimate = &unlearned, .candidates = NO_CANDIDATES};
    if (allowed.count || table->params.reset_function) {
        size_t count = allowed.count ? allowed.count : table->params.actions;
        for (size_t i = 0; i < count; i++) {
            uint32_t action = allowed.count ? allowed.list[i] : (uint32_t)i;
            consider(&least, table, state, action, row_pair(row, action));
        }
        return least;
    }
    /* The unvisited actions all hold the same Q^f, so the first stands for them all. */
    uint32_t unvisited = 0;
    for (uint32_t i = 0; row && i < row->count; i++) {
        consider(&least, table, state, row->pairs[i].action, &row->pairs[i]);
        unvisited += row->pairs[i].action == i;
    }
    if (unvisited < table->params.actions)
        consider(&least, table, state, unvisited, NULL);
    return least;
}

uint32_t qlearn_best(const struct qlearn *table, uint64_t state, struct qlearn_actions allowed)
{
    return find_minimum(table, state, allowed).action;
}

uint32_t qlearn_choose(const struct qlearn *table, uint64_t state, struct qlearn_actions allowed,
                       double explore, struct random *random)
{
    if (random_uniform(random) >= explore)
        return qlearn_best(table, state, allowed);
    if (allowed.count)
        return allowed.list[random_below(random, (uint32_t)allowed.count)];
    return random_below(random, table->params.actions);
}

struct qlearn_estimate qlearn_target(const struct qlearn *table, double cost, uint64_t next,
                                     struct qlearn_actions allowed)
{
    if (next == QLEARN_ABSORBING)
        return (struct qlearn_estimate){.q = cost};
    struct minimum least = find_minimum(table, next, allowed);
    double discount = table->params.discount;
    double bias = candidates_bias(&least.candidates, least.q);
    return (struct qlearn_estimate){
        .q = cost + discount * least.q,
        .deviation = discount * (least.estimate->deviation + bias),
        .start_weight = discount * least.estimate->start_weight,
        .distance = least.candidates.distance,
    };
}

/* Frees pair->latest for the current epoch, and keeps what a restore would need. */
static bool open_slot(const struct qlearn *table, struct pair *pair)
{
    if (qlearn_can_restore(table) && pair->latest.epoch == table->header.saved_epoch) {
        if (!pair->saved && !(pair->saved = malloc(sizeof *pair->saved)))
            return false;
        *pair->saved = pair->latest;
    } else if (pair->saved && pair->saved->epoch == table->header.epoch) {
        pair->latest = *pair->saved; /* restored */
        free(pair->saved);
        pair->saved = NULL;
    }
    return true;
}

static void mark_changed(struct qlearn *table, struct pair *pair)
{
    if (pair->changed)
        return;
    pair->changed = true;
    table_place(table, pair->index)->next_changed = table->first_changed;
    table->first_changed = pair->index;
    table->changed_count++;
}

struct qlearn_result qlearn_apply(struct qlearn *table, uint64_t state, uint32_t action,
                                  const struct qlearn_estimate *target)
{
    assert(state <= QLEARN_MAX_INTEGER && action < table->params.actions);
    struct qlearn_header *header = &table->header;
    struct pair *pair = table_pair(table, state, action);
    pair = pair ? pair : qlearn_table_add(table, state, action);
    if (!pair || (pair->latest.epoch != header->epoch && !open_slot(table, pair)))
        return (struct qlearn_result){QLEARN_NO_MEMORY, qlearn_value(table, state, action)};
    mark_changed(table, pair);
    header->updates += header->updates < QLEARN_MAX_INTEGER;
    pair->visits += pair->visits < QLEARN_MAX_INTEGER;

    double reset_value = value_of(table, state, action, &unlearned);
    struct qlearn_estimate old = pair->latest.estimate;
    if (pair->latest.epoch != header->epoch)
        old = (struct qlearn_estimate){.q = reset_value, .start_weight = 1};
    double step = qlearn_step_size(&table->params.step_size, pair->visits);
    double q = old.q + step * (target->q - old.q); /* (3) */
    struct qlearn_estimate estimate;
    if (fabs(q) <= table->bound) { /* (10) */
        estimate = error_bar_step(&old, target, q, step, pair->visits, reset_value);
    } else if (table->params.bound.project) {
        estimate = (struct qlearn_estimate){.q = copysign(table->bound, q), .start_weight = 1};
    } else { /* (11): a new epoch sets the whole table to Q^f in O(1) */
        header->sigma++;
        header->saved_epoch = header->epoch;
        header->epoch = header->sigma + 1;
        qlearn_table_set_bound(table);
        return (struct qlearn_result){QLEARN_TRUNCATED, reset_value};
    }
    pair->latest = (struct qlearn_slot){header->epoch, estimate};
    return (struct qlearn_result){QLEARN_UPDATED, estimate.q};
}

/* Inlining all that it calls saves a tenth of its time. */
__attribute__((flatten)) struct qlearn_result qlearn_update(struct qlearn *table,
                                                            const struct qlearn_transition *step)
{
    struct qlearn_estimate target = qlearn_target(table, step->cost, step->next, step->allowed);
    size_t traced = table->trace.count;
    if (table->tracing && !qlearn_table_trace(table, step))
        return (struct qlearn_result){QLEARN_NO_MEMORY,
                                      qlearn_value(table, step->state, step->action)};
    struct qlearn_result result = qlearn_apply(table, step->state, step->action, &target);
    if (result.status == QLEARN_NO_MEMORY)
        table->trace.count = traced;
    return result;
}

bool qlearn_can_restore(const struct qlearn *table)
{
    return table->header.saved_epoch != table->header.epoch;
}

bool qlearn_restore(struct qlearn *table)
{
    static const struct qlearn_transition restore = {.state = TRACED_RESTORE};
    if (!qlearn_can_restore(table) || (table->tracing && !qlearn_table_trace(table, &restore)))
        return false;
    table->header.epoch = table->header.saved_epoch;
    return true;
}

static bool fits(const struct qlearn *table, const struct qlearn_transition *step)
{
    for (size_t i = 0; i < step->allowed.count; i++)
        if (step->allowed.list[i] >= table->params.actions)
            return false;
    return step->state <= QLEARN_MAX_INTEGER && step->action < table->params.actions;
}

bool qlearn_replay(struct qlearn *table, const struct qlearn_trace *trace)
{
    struct qlearn_transition step;
    for (size_t at = 0; qlearn_table_read_trace(trace, &at, &step);) {
        if (step.state == TRACED_RESTORE)
            qlearn_restore(table);
        else if (fits(table, &step) && qlearn_update(table, &step).status == QLEARN_NO_MEMORY)
            return false;
    }
    return true;
}
