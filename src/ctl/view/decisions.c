/* Fetches a profile's entries and works out its decisions. */
#include "ctl/view/decisions.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "advisor/advisor.h"
#include "advisor/state.h"
#include "ctl/arguments.h"
#include "ctl/link.h"
#include "ctl/view/print.h"

const struct table_column decision_table_fields[] = {
    {"profile", "Profile", TABLE_TEXT},
    {"user", "User", TABLE_TEXT},
    {"kind", "Kind", TABLE_TEXT},
    {"used", "Last used", TABLE_DATE},
    {"runs", "Jobs", TABLE_COUNT},
    {"updates", "Updates", TABLE_COUNT},
    {"pairs", "Q-values", TABLE_COUNT},
    {"sigma", "Truncations (sigma)", TABLE_COUNT},
    {"bound", "Bound on Q-values", TABLE_NUMBER},
    {0},
};

static struct qlearn_entry read_entry(const json_t *entry)
{
    double error = table_number(json_object_get(entry, "error"));
    return (struct qlearn_entry){
        .state = (uint64_t)json_integer_value(json_object_get(entry, "state")),
        .action = (uint32_t)json_integer_value(json_object_get(entry, "action")),
        .q = json_number_value(json_object_get(entry, "q")),
        .visits = (uint64_t)json_integer_value(json_object_get(entry, "visits")),
        .error = isnan(error) ? INFINITY : error,
    };
}

json_t *decision_entry_json(const struct qlearn_entry *entry)
{
    return json_pack("{s:I, s:I, s:f, s:I, s:o}", "state", (json_int_t)entry->state, "action",
                     (json_int_t)entry->action, "q", entry->q, "visits", (json_int_t)entry->visits,
                     "error", member_real(entry->error));
}

static void take_page(struct decision_table *table, json_t *page)
{
    const json_t *entries = json_object_get(page, "entries");
    size_t needed = table->entry_count + json_array_size(entries);
    table->entries = memory_check(reallocarray(table->entries, needed + 1, sizeof *table->entries));
    for (size_t i = 0; i < json_array_size(entries); i++) {
        struct qlearn_entry entry = read_entry(json_array_get(entries, i));
        table->entries[table->entry_count++] = entry;
        if (entry.action == ADVISOR_REMAP && isfinite(entry.error))
            table->cheapest_remap = fmin(table->cheapest_remap, entry.q - entry.error);
    }
    json_object_del(page, "entries");
    json_decref(table->description);
    table->description = json_incref(page);
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_state_and_action(const void *first, const void *second)
{
    const struct qlearn_entry *a = first;
    const struct qlearn_entry *b = second;
    return a->state != b->state ? compare(a->state, b->state) : compare(a->action, b->action);
}

static int most_visited_first(const void *first, const void *second)
{
    const struct decision *a = first;
    const struct decision *b = second;
    return a->visits != b->visits ? compare(b->visits, a->visits) : compare(a->state, b->state);
}

struct qlearn_entry decision_entry(const struct decision *decision, uint32_t action)
{
    for (size_t i = 0; i < decision->count; i++)
        if (decision->entries[i].action == action)
            return decision->entries[i];
    return (struct qlearn_entry){.state = decision->state,
                                 .action = action,
                                 .q = advisor_reset_value(decision->state, action),
                                 .error = INFINITY};
}

static void decide_among(struct decision *decision, const struct qlearn_entry *entries,
                         size_t count)
{
    assert(entries && count > 0);
    const struct qlearn_entry *best = entries;
    for (size_t i = 1; i < count; i++)
        if (entries[i].q < best->q)
            best = &entries[i];
    decision->action = best->action;
    decision->settled = count > 1;
    for (size_t i = 0; i < count; i++)
        if (&entries[i] != best && entries[i].q - entries[i].error <= best->q + best->error)
            decision->settled = false;
}

/* A custom profile's action sets are not known here, so only the actions it has tried compete. */
static void decide(const struct decision_table *table, struct decision *decision)
{
    if (!table->mapped) {
        decide_among(decision, decision->entries, decision->count);
        return;
    }
    struct qlearn_entry both[] = {decision_entry(decision, ADVISOR_STAY),
                                  decision_entry(decision, ADVISOR_REMAP)};
    decide_among(decision, both, COUNT(both));

    /* The advisor makes no trial where a remap is plainly useless, so that never gets a bar. */
    const struct qlearn_entry *stay = &both[0];
    const struct qlearn_entry *remap = &both[1];
    if (isinf(remap->error))
        decision->settled = stay->q + stay->error < fmin(remap->q, table->cheapest_remap);
}

static void find_decisions(struct decision_table *table)
{
    table->decisions = memory_array(table->entry_count, sizeof *table->decisions);
    qsort(table->entries, table->entry_count, sizeof *table->entries, by_state_and_action);
    const struct qlearn_entry *entry = table->entries, *end = entry + table->entry_count;
    while (entry < end) {
        struct decision *decision = &table->decisions[table->decision_count++];
        *decision = (struct decision){.state = entry->state, .entries = entry};
        for (; entry < end && entry->state == decision->state; entry++) {
            decision->visits += entry->visits;
            decision->count++;
        }
        decide(table, decision);
    }
    qsort(table->decisions, table->decision_count, sizeof *table->decisions, most_visited_first);
}

static json_t *count_settled(const struct decision_table *table)
{
    json_int_t settled = 0;
    double visits = 0;
    double settled_visits = 0;
    for (size_t i = 0; i < table->decision_count; i++) {
        const struct decision *decision = &table->decisions[i];
        settled += decision->settled;
        visits += (double)decision->visits;
        settled_visits += decision->settled ? (double)decision->visits : 0;
    }
    return json_pack("{s:I, s:I, s:f}", "states", settled, "of", (json_int_t)table->decision_count,
                     "share_of_visits", visits > 0 ? settled_visits / visits : 0);
}

struct decision_table decision_table_fetch(void)
{
    struct decision_table table = {.entries = memory_array(0, sizeof *table.entries),
                                   .cheapest_remap = INFINITY};
    for (json_t *page = NULL; link_next_page(&page, "profile.get", arguments.params);)
        take_page(&table, page);
    table.mapped = strcmp(member_text(table.description, "kind"), "remap") == 0 &&
                   member_number(table.description, "encoding") == ADVISOR_ENCODING;
    find_decisions(&table);
    print_name_owner(table.description);
    json_object_set_new(table.description, "settled", count_settled(&table));
    return table;
}

void decision_table_free(struct decision_table *table)
{
    json_decref(table->description);
    free(table->entries);
    free(table->decisions);
}

void decision_table_print_settled(const struct decision_table *table)
{
    const json_t *settled = json_object_get(table->description, "settled");
    printf("Settled: %.0f of the %.0f decisions met so far, with %.0f%% of all visits.\n",
           member_number(settled, "states"), member_number(settled, "of"),
           100 * member_number(settled, "share_of_visits"));
    puts("A decision is settled once the 95% error bars of its actions are apart.");
    if (table->mapped)
        puts("Where a remap has no bar yet, staying must also beat the best remap known.");
}
