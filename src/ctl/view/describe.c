/* Puts a table of decisions into rows and words. */
#include "ctl/view/describe.h"

#include "advisor/advisor.h"
#include "advisor/state.h"

const struct table_column describe_fields[] = {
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

void describe_settled(const struct decision_table *table)
{
    const json_t *settled = json_object_get(table->description, "settled");
    printf("Settled: %.0f of the %.0f decisions met so far, with %.0f%% of all visits.\n",
           member_number(settled, "states"), member_number(settled, "of"),
           100 * member_number(settled, "share_of_visits"));
    puts("A decision is settled once the 95% error bars of its actions are apart.");
    if (table->mapped)
        puts("Where a remap has no bar yet, staying must also beat the best remap known.");
}

json_t *describe_entry(const struct qlearn_entry *entry)
{
    return json_pack("{s:I, s:I, s:f, s:I, s:o}", "state", (json_int_t)entry->state, "action",
                     (json_int_t)entry->action, "q", entry->q, "visits", (json_int_t)entry->visits,
                     "error", member_real(entry->error));
}

json_t *describe_decision(const struct decision *decision)
{
    struct qlearn_entry stay = decision_entry(decision, ADVISOR_STAY);
    struct qlearn_entry remap = decision_entry(decision, ADVISOR_REMAP);
    json_t *levels = json_array();
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++)
        json_array_append_new(levels, json_integer(advisor_state_level(decision->state, axis)));
    return json_pack("{s:I, s:o, s:I, s:s, s:b, s:o, s:o}", "state", (json_int_t)decision->state,
                     "levels", levels, "visits", (json_int_t)decision->visits, "advice",
                     decision->action == ADVISOR_REMAP ? "remap" : "stay", "settled",
                     decision->settled, "stay", describe_entry(&stay), "remap",
                     describe_entry(&remap));
}

static json_t *describe_axis(const struct advisor_axis *axis)
{
    json_t *labels = json_array();
    for (unsigned level = 0; level < axis->levels; level++)
        json_array_append_new(labels, json_string(axis->labels[level]));
    return json_pack("{s:s, s:o}", "title", axis->title, "labels", labels);
}

json_t *describe_map(const struct decision_table *table)
{
    json_t *axes = json_array();
    json_t *decisions = json_array();
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++)
        json_array_append_new(axes, describe_axis(&advisor_axes[axis]));
    for (size_t i = 0; i < table->decision_count; i++)
        json_array_append_new(decisions, describe_decision(&table->decisions[i]));
    return json_pack("{s:o, s:o}", "axes", axes, "decisions", decisions);
}
