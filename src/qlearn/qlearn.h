/*
 * Asynchronous Q-learning with growing truncation bounds, on a sparse table. Equation numbers are
 * those of Yin, Xu and Wang (2008): see docs/algorithm.md. No globals, no I/O, no locking.
 */
#ifndef QREMAP_QLEARN_QLEARN_H
#define QREMAP_QLEARN_QLEARN_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/random.h"

/* The largest state and the largest count: JSON and SQL both hold it exactly. */
#define QLEARN_MAX_INTEGER (UINT64_C(1) << 53)

/* As a next state: the absorbing, cost-free one of Remark 3.4. */
#define QLEARN_ABSORBING UINT64_MAX

#define QLEARN_DEFAULT_DISCOUNT 0.9

/* Parameters */

/* The k-th visit of a pair steps by scale / (k + offset)^power. */
struct qlearn_step_size {
    double scale;
    double offset;
    double power;
};

/* Supplies the members that a user leaves out of a step size of their own. */
#define QLEARN_PLAIN_STEP_SIZE ((struct qlearn_step_size){.scale = 1, .offset = 0, .power = 0.7})

/* M = initial * growth^sigma, in the maximum norm. */
struct qlearn_bound {
    double initial;
    double growth;
    bool project; /* clip to the fixed box of size `initial` instead, for comparison */
};

struct qlearn_params {
    uint32_t actions;
    double discount;
    struct qlearn_step_size step_size;
    struct qlearn_bound bound;
    double reset_value;                                        /* Q^f */
    double (*reset_function)(uint64_t state, uint32_t action); /* if set, Q^f by pair instead */
};

/* Static strings that read as "<field> <reason>". Both are NULL when nothing is wrong. */
struct qlearn_fault {
    const char *field;
    const char *reason;
};

/* The step size suits the discount. */
struct qlearn_params qlearn_default_params(uint32_t actions, double discount);
struct qlearn_fault qlearn_check_params(const struct qlearn_params *params);
static inline double qlearn_step_size(const struct qlearn_step_size *step_size, uint64_t visit)
{
    if (step_size->power == 0)
        return step_size->scale;
    double base = (double)visit + step_size->offset;
    return step_size->scale / (step_size->power == 1 ? base : pow(base, step_size->power));
}

/* The table */

struct qlearn;

/* Copies the parameters, which must pass qlearn_check_params. NULL when out of memory. */
struct qlearn *qlearn_create(const struct qlearn_params *params);
void qlearn_destroy(struct qlearn *table); /* accepts NULL */

/* With the pairs, the whole state of a table. An epoch is the time between two truncations. */
struct qlearn_header {
    uint64_t updates;
    uint64_t sigma;
    uint64_t epoch;       /* the one in use, counting from 1 */
    uint64_t saved_epoch; /* the one that qlearn_restore returns to */
};

const struct qlearn_params *qlearn_params(const struct qlearn *table);
struct qlearn_header qlearn_header(const struct qlearn *table);
double qlearn_bound(const struct qlearn *table); /* the current M, always finite */
size_t qlearn_pair_count(const struct qlearn *table);

/* Looking up. None of these allocates. */

/* An action set U(i), in any order, each action below params.actions. Count 0 means all. */
struct qlearn_actions {
    const uint32_t *list;
    size_t count;
};

#define QLEARN_ALL_ACTIONS ((struct qlearn_actions){NULL, 0})

struct qlearn_entry {
    uint64_t state;
    uint32_t action;
    double q;
    uint64_t visits;
    double error; /* half the width of a 95% interval for Q*; INFINITY while not yet known */
};

double qlearn_value(const struct qlearn *table, uint64_t state, uint32_t action);

/* 0 exactly when an update of this pair would add it to the table. */
uint64_t qlearn_visits(const struct qlearn *table, uint64_t state, uint32_t action);

struct qlearn_entry qlearn_entry(const struct qlearn *table, uint64_t state, uint32_t action);

/* Pairs are numbered from 0 as they arrive and never leave, so an index is an O(1) cursor. */
struct qlearn_entry qlearn_entry_at(const struct qlearn *table, size_t index);

/* The allowed action of least Q; the lowest one among equals. */
uint32_t qlearn_best(const struct qlearn *table, uint64_t state, struct qlearn_actions allowed);

/* With probability `explore` any allowed action, else the best. */
uint32_t qlearn_choose(const struct qlearn *table, uint64_t state, struct qlearn_actions allowed,
                       double explore, struct random *random);

/* Learning */

struct qlearn_transition {
    uint64_t state;
    uint32_t action;
    double cost;
    uint64_t next;                 /* or QLEARN_ABSORBING */
    struct qlearn_actions allowed; /* U(next) */
};

/* A value with what is known of its error. {.q = x} is a value that inherits no error. */
struct qlearn_estimate {
    double q;
    double deviation;    /* bounds the error that noise has left in q, successors' included */
    double jitter;       /* the standard deviation that its own samples alone would give q */
    double start_weight; /* how much of q is still Q^f: 1 at first, then falling to 0 */
    double distance;     /* how far from Q^f the values that q rests on are heading */
};

enum qlearn_status { QLEARN_UPDATED, QLEARN_TRUNCATED, QLEARN_NO_MEMORY };

struct qlearn_result {
    enum qlearn_status status; /* QLEARN_NO_MEMORY leaves the table unchanged */
    double q;                  /* the pair's value now */
};

/* Recursions (3) and (11). A result that overflows or is NaN exceeds every bound. */
struct qlearn_result qlearn_update(struct qlearn *table, const struct qlearn_transition *step);

/* The two halves of qlearn_update, for an update that works from stale values as in (7). */
struct qlearn_estimate qlearn_target(const struct qlearn *table, double cost, uint64_t next,
                                     struct qlearn_actions allowed);
struct qlearn_result qlearn_apply(struct qlearn *table, uint64_t state, uint32_t action,
                                  const struct qlearn_estimate *target);

/*
 * Brings back the values as they stood before the latest truncation, in O(1) and by changing the
 * header alone. Sigma and the visit counts stay. False if there is nothing (more) to restore.
 */
bool qlearn_restore(struct qlearn *table);
bool qlearn_can_restore(const struct qlearn *table);

/* Storing */

/* An estimate counts only during its epoch. Epoch 0 marks an empty slot. */
struct qlearn_slot {
    uint64_t epoch;
    struct qlearn_estimate estimate;
};

/* All that is known of one pair. Its Q-value is not always in `latest`: use qlearn_entry. */
struct qlearn_record {
    uint64_t state;
    uint64_t action;
    uint64_t visits;
    struct qlearn_slot latest;
    struct qlearn_slot saved;
};

/* One member of a header or a record: a finite double, or a uint64_t up to QLEARN_MAX_INTEGER. */
struct qlearn_field {
    const char *name;
    size_t offset;
    bool is_real;
};

enum { QLEARN_HEADER_FIELDS = 4, QLEARN_RECORD_FIELDS = 15 };
extern const struct qlearn_field qlearn_header_fields[QLEARN_HEADER_FIELDS];
extern const struct qlearn_field qlearn_record_fields[QLEARN_RECORD_FIELDS]; /* the key first */

struct qlearn_record qlearn_record_at(const struct qlearn *table, size_t index);

/* Takes one pair that changed since it was last taken, in O(1). False when none is left. */
bool qlearn_take_changed(struct qlearn *table, size_t *index);
size_t qlearn_changed_count(const struct qlearn *table);

/*
 * Fill a new table: the header, then each record. Both check their input, report a lack of memory
 * as a fault, and mark nothing as changed.
 */
struct qlearn_fault qlearn_load_header(struct qlearn *table, const struct qlearn_header *header);
struct qlearn_fault qlearn_load_record(struct qlearn *table, const struct qlearn_record *record);

/* Tracing: what one copy of a table has learned, in a form that another can learn too */

/* The same words on every machine. The holder frees them. */
struct qlearn_trace {
    uint32_t *words;
    size_t count;
};

/* Four million updates. Further ones are left out until the trace is taken. */
#define QLEARN_MAX_TRACE_WORDS ((size_t)1 << 25)

/* From now on each qlearn_update and qlearn_restore is added to the table's trace. */
void qlearn_start_trace(struct qlearn *table);
struct qlearn_trace qlearn_take_trace(struct qlearn *table); /* all since it was last taken */

/* Makes the same calls, but for any that the table has no action for. False when out of memory. */
bool qlearn_replay(struct qlearn *table, const struct qlearn_trace *trace);

#endif
