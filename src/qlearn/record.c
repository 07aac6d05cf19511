/* A table as plain records, for those who store or export it. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "qlearn/table.h"

#define HEADER(member) offsetof(struct qlearn_header, member)
#define RECORD(member) offsetof(struct qlearn_record, member)

const struct qlearn_field qlearn_header_fields[] = {
    {"updates", HEADER(updates), false},
    {"sigma", HEADER(sigma), false},
    {"epoch", HEADER(epoch), false},
    {"saved_epoch", HEADER(saved_epoch), false},
};

/* The names are those in exports, where a distance is "reach". */
const struct qlearn_field qlearn_record_fields[] = {
    {"state", RECORD(state), false},
    {"action", RECORD(action), false},
    {"visits", RECORD(visits), false},
    {"epoch", RECORD(latest.epoch), false},
    {"q", RECORD(latest.estimate.q), true},
    {"deviation", RECORD(latest.estimate.deviation), true},
    {"jitter", RECORD(latest.estimate.jitter), true},
    {"start_weight", RECORD(latest.estimate.start_weight), true},
    {"reach", RECORD(latest.estimate.distance), true},
    {"saved_epoch", RECORD(saved.epoch), false},
    {"saved_q", RECORD(saved.estimate.q), true},
    {"saved_deviation", RECORD(saved.estimate.deviation), true},
    {"saved_jitter", RECORD(saved.estimate.jitter), true},
    {"saved_start_weight", RECORD(saved.estimate.start_weight), true},
    {"saved_reach", RECORD(saved.estimate.distance), true},
};

struct qlearn_record qlearn_record_at(const struct qlearn *table, size_t index)
{
    assert(index < table->pair_count);
    const struct pair *pair = table_pair_at(table, index);
    return (struct qlearn_record){
        .state = table_place(table, index)->row->state,
        .action = pair->action,
        .visits = pair->visits,
        .latest = pair->latest,
        .saved = pair->saved ? *pair->saved : (struct qlearn_slot){0},
    };
}

bool qlearn_take_changed(struct qlearn *table, size_t *index)
{
    if (table->changed_count == 0)
        return false;
    *index = table->first_changed;
    table->first_changed = table_place(table, *index)->next_changed;
    table->changed_count--;
    table_pair_at(table, *index)->changed = false;
    return true;
}

size_t qlearn_changed_count(const struct qlearn *table)
{
    return table->changed_count;
}

static struct qlearn_fault check_fields(const void *object, const struct qlearn_field *fields,
                                        size_t count)
{
    for (const struct qlearn_field *field = fields; field < fields + count; field++) {
        const void *member = (const char *)object + field->offset;
        if (field->is_real && !isfinite(*(const double *)member))
            return (struct qlearn_fault){field->name, "must be a finite number"};
        if (!field->is_real && *(const uint64_t *)member > QLEARN_MAX_INTEGER)
            return (struct qlearn_fault){field->name, "must be from 0 to 2^53"};
    }
    return (struct qlearn_fault){0};
}

struct qlearn_fault qlearn_load_header(struct qlearn *table, const struct qlearn_header *header)
{
    assert(table->pair_count == 0);
    struct qlearn_fault fault = check_fields(header, qlearn_header_fields, QLEARN_HEADER_FIELDS);
    if (fault.reason)
        return fault;
    if (header->epoch < 1 || header->epoch > header->sigma + 1)
        return (struct qlearn_fault){"epoch", "must be from 1 to sigma + 1"};
    if (header->saved_epoch < 1 || header->saved_epoch > header->epoch)
        return (struct qlearn_fault){"saved_epoch", "must be from 1 to epoch"};
    table->header = *header;
    qlearn_table_set_bound(table);
    return fault;
}

/* `names` are the slot's six fields. */
static struct qlearn_fault check_slot(const struct qlearn *table, const struct qlearn_slot *slot,
                                      const struct qlearn_field *names)
{
    const struct qlearn_estimate *estimate = &slot->estimate;
    if (slot->epoch > table->header.sigma + 1)
        return (struct qlearn_fault){names[0].name, "must be at most sigma + 1"};
    if (fabs(estimate->q) > table->bound)
        return (struct qlearn_fault){names[1].name, "must lie within the bound"};
    if (estimate->deviation < 0)
        return (struct qlearn_fault){names[2].name, "must not be negative"};
    if (estimate->jitter < 0)
        return (struct qlearn_fault){names[3].name, "must not be negative"};
    if (estimate->start_weight < 0 || estimate->start_weight > 1)
        return (struct qlearn_fault){names[4].name, "must be from 0 to 1"};
    if (estimate->distance < 0)
        return (struct qlearn_fault){names[5].name, "must not be negative"};
    return (struct qlearn_fault){0};
}

static struct qlearn_fault check_record(const struct qlearn *table,
                                        const struct qlearn_record *record)
{
    enum { LATEST_FIELDS = 3, SAVED_FIELDS = 9 };
    struct qlearn_fault fault = check_fields(record, qlearn_record_fields, QLEARN_RECORD_FIELDS);
    if (fault.reason)
        return fault;
    if (record->action >= table->params.actions)
        return (struct qlearn_fault){"action", "must be below the number of actions"};
    if (record->visits == 0)
        return (struct qlearn_fault){"visits", "must be at least 1"};
    if (table_pair(table, record->state, (uint32_t)record->action))
        return (struct qlearn_fault){"action", "occurs twice for this state"};
    fault = check_slot(table, &record->latest, &qlearn_record_fields[LATEST_FIELDS]);
    if (fault.reason)
        return fault;
    return check_slot(table, &record->saved, &qlearn_record_fields[SAVED_FIELDS]);
}

struct qlearn_fault qlearn_load_record(struct qlearn *table, const struct qlearn_record *record)
{
    struct qlearn_fault fault = check_record(table, record);
    if (fault.reason)
        return fault;
    static const struct qlearn_fault no_memory = {"entries", "do not fit in memory"};
    struct qlearn_slot *saved = NULL;
    if (record->saved.epoch) {
        if (!(saved = malloc(sizeof *saved)))
            return no_memory;
        *saved = record->saved;
    }
    struct pair *pair = qlearn_table_add(table, record->state, (uint32_t)record->action);
    if (!pair) {
        free(saved);
        return no_memory;
    }
    pair->visits = record->visits;
    pair->latest = record->latest;
    pair->saved = saved;
    return fault;
}
