/* Folds what a copy of a table has learned back into the original. */
#include <math.h>

#include "qlearn/table.h"

/* False for a table that was emptied or replaced since it was a copy of `base`. */
static bool descends_from(const struct qlearn *table, const struct qlearn *base)
{
    for (size_t index = 0; index < base->pair_count; index++) {
        struct qlearn_entry entry = qlearn_entry_at(base, index);
        if (qlearn_visits(table, entry.state, entry.action) < entry.visits)
            return false;
    }
    return table->header.updates >= base->header.updates;
}

static bool is_unchanged(const struct qlearn *table, const struct qlearn *base)
{
    if (!base)
        return table->pair_count == 0;
    const struct qlearn_header *now = &table->header;
    const struct qlearn_header *then = &base->header;
    return now->updates == then->updates && now->sigma == then->sigma &&
           now->epoch == then->epoch && table->pair_count == base->pair_count &&
           descends_from(table, base);
}

static uint64_t new_visits(const struct qlearn *base, const struct qlearn_entry *entry)
{
    uint64_t before = base ? qlearn_visits(base, entry->state, entry->action) : 0;
    return entry->visits > before ? entry->visits - before : 0;
}

static bool adopt(struct qlearn *table, const struct qlearn *base, const struct qlearn *learned)
{
    qlearn_table_set_header(table, learned->header);
    for (size_t index = 0; index < learned->pair_count; index++) {
        struct qlearn_entry entry = qlearn_entry_at(learned, index);
        if (new_visits(base, &entry) == 0)
            continue;
        struct qlearn_record record = qlearn_record_at(learned, index);
        struct pair *pair = qlearn_table_put(table, &record);
        if (!pair)
            return false;
        table_mark_changed(table, pair);
    }
    return true;
}

/* One table's view of a pair, and how much it counts. */
struct opinion {
    struct qlearn_estimate estimate;
    double weight;
};

/*
 * Two tables that carry on from the same values count by their new visits. After a truncation on
 * either side they do not, and a value counts by all its visits, less the share that is still Q^f.
 */
static struct opinion opinion_of(const struct qlearn *table, const struct qlearn *base,
                                 bool diverged, uint64_t state, uint32_t action)
{
    struct qlearn_entry entry = qlearn_entry(table, state, action);
    struct qlearn_estimate estimate =
        table_estimate(table, state, action, table_pair(table, state, action));
    if (diverged)
        return (struct opinion){estimate, (double)entry.visits * (1 - estimate.start_weight)};
    return (struct opinion){estimate, (double)new_visits(base, &entry)};
}

/* Never outside [a, b], whatever the rounding. */
static double between(double a, double b, double share)
{
    return fmin(fmax((1 - share) * a + share * b, fmin(a, b)), fmax(a, b));
}

static struct qlearn_estimate blend(const struct opinion *ours, const struct opinion *theirs)
{
    double share = theirs->weight > 0 ? theirs->weight / (ours->weight + theirs->weight) : 0;
    const struct qlearn_estimate *a = &ours->estimate;
    const struct qlearn_estimate *b = &theirs->estimate;
    return (struct qlearn_estimate){
        .q = between(a->q, b->q, share),
        .deviation = between(a->deviation, b->deviation, share),
        .jitter = between(a->jitter, b->jitter, share),
        .start_weight = between(a->start_weight, b->start_weight, share),
        .reach = between(a->reach, b->reach, share),
    };
}

static bool merge_pair(struct qlearn *table, const struct qlearn *base,
                       const struct qlearn *learned, const struct qlearn_entry *entry)
{
    uint64_t visits = new_visits(base, entry);
    if (visits == 0)
        return true;
    uint64_t epoch = base ? base->header.epoch : 1;
    bool diverged = table->header.epoch != epoch || learned->header.epoch != epoch;
    struct opinion ours = opinion_of(table, base, diverged, entry->state, entry->action);
    struct opinion theirs = opinion_of(learned, base, diverged, entry->state, entry->action);

    struct pair *pair = table_open(table, entry->state, entry->action);
    if (!pair)
        return false;
    pair->visits = add_counts(pair->visits, visits);
    pair->latest = (struct qlearn_slot){table->header.epoch, blend(&ours, &theirs)};
    table_mark_changed(table, pair);
    return true;
}

bool qlearn_merge(struct qlearn *table, const struct qlearn *base, const struct qlearn *learned)
{
    if (base && !descends_from(learned, base))
        base = NULL;
    if (is_unchanged(table, base))
        return adopt(table, base, learned);

    /* The larger bound holds both tables. A sum of the sigmas would grow it for no reason. */
    struct qlearn_header header = table->header;
    uint64_t updates = learned->header.updates - (base ? base->header.updates : 0);
    header.updates = add_counts(header.updates, updates);
    if (learned->header.sigma > header.sigma)
        header.sigma = learned->header.sigma;
    qlearn_table_set_header(table, header);

    for (size_t index = 0; index < learned->pair_count; index++) {
        struct qlearn_entry entry = qlearn_entry_at(learned, index);
        if (!merge_pair(table, base, learned, &entry))
            return false;
    }
    return true;
}
