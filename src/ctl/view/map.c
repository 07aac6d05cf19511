/* Lays out the policy map, as JSON and in characters. */
#include "ctl/view/map.h"

#include <assert.h>
#include <string.h>

#include "advisor/advisor.h"
#include "advisor/state.h"

static_assert((int)MAP_AXES == ADVISOR_AXES, "each axis needs a place on the map");

enum { MARGIN = 6 }; /* for the labels of the rows */

const char *const map_directions[MAP_AXES] = {"Across", "Down", "Panels"};

const struct map_mark map_marks[MAP_MARKS] = {
    {'R', "remap", "remap, settled"}, {'r', "remap open", "remap, not settled"},
    {'=', "stay", "stay, settled"},   {'-', "stay open", "stay, not settled"},
    {'.', "unmet", "never met"},
};

const struct map_mark *map_mark(struct decision decision)
{
    if (decision.visits == 0)
        return &map_marks[MAP_MARKS - 1];
    return &map_marks[2 * (decision.action == ADVISOR_STAY) + !decision.settled];
}

struct decision map_cell(const struct decision_table *table, unsigned panel, unsigned row,
                         unsigned column)
{
    uint64_t state = advisor_state((unsigned[]){column, row, panel});
    for (size_t i = 0; i < table->decision_count; i++)
        if (table->decisions[i].state == state)
            return table->decisions[i];
    return (struct decision){.state = state};
}

bool map_visited(const struct decision_table *table, unsigned panel, unsigned row)
{
    for (size_t i = 0; i < table->decision_count; i++) {
        const struct decision *decision = &table->decisions[i];
        if (decision->visits > 0 && advisor_state_level(decision->state, MAP_PANELS) == panel &&
            (row == MAP_ANY_ROW || advisor_state_level(decision->state, MAP_DOWN) == row))
            return true;
    }
    return false;
}

static const char *label_of(uint64_t state, unsigned axis)
{
    return advisor_axes[axis].labels[advisor_state_level(state, axis)];
}

json_t *map_place(uint64_t state)
{
    return json_sprintf("%s / %s / %s", label_of(state, MAP_ACROSS), label_of(state, MAP_DOWN),
                        label_of(state, MAP_PANELS));
}

json_t *map_decision_json(const struct decision *decision)
{
    struct qlearn_entry stay = decision_entry(decision, ADVISOR_STAY);
    struct qlearn_entry remap = decision_entry(decision, ADVISOR_REMAP);
    json_t *levels = json_array();
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++)
        json_array_append_new(levels, json_integer(advisor_state_level(decision->state, axis)));
    return json_pack("{s:I, s:o, s:I, s:s, s:b, s:o, s:o}", "state", (json_int_t)decision->state,
                     "levels", levels, "visits", (json_int_t)decision->visits, "advice",
                     decision->action == ADVISOR_REMAP ? "remap" : "stay", "settled",
                     decision->settled, "stay", decision_entry_json(&stay), "remap",
                     decision_entry_json(&remap));
}

json_t *map_json(const struct decision_table *table)
{
    json_t *axes = json_array(), *decisions = json_array();
    for (const struct advisor_axis *axis = advisor_axes; axis < advisor_axes + MAP_AXES; axis++) {
        json_t *labels = json_array();
        for (unsigned level = 0; level < axis->levels; level++)
            json_array_append_new(labels, json_string(axis->labels[level]));
        json_array_append_new(axes,
                              json_pack("{s:s, s:o}", "title", axis->title, "labels", labels));
    }
    for (size_t i = 0; i < table->decision_count; i++)
        json_array_append_new(decisions, map_decision_json(&table->decisions[i]));
    return json_pack("{s:o, s:o}", "axes", axes, "decisions", decisions);
}

static void print_panel(const struct decision_table *table, unsigned panel)
{
    const struct advisor_axis *across = &advisor_axes[MAP_ACROSS], *down = &advisor_axes[MAP_DOWN];
    printf("\n%*s   [%s]\n%*s |", MARGIN, "", advisor_axes[MAP_PANELS].labels[panel], MARGIN, "");
    for (unsigned column = 0; column < across->levels; column++)
        printf(" %s", across->labels[column]);
    for (unsigned row = 0; row < down->levels; row++) {
        if (!map_visited(table, panel, row))
            continue;
        printf("\n%*s |", MARGIN, down->labels[row]);
        for (unsigned column = 0; column < across->levels; column++)
            printf(" %*c", (int)strlen(across->labels[column]),
                   map_mark(map_cell(table, panel, row, column))->symbol);
    }
    putchar('\n');
}

void map_print(const struct decision_table *table)
{
    for (unsigned i = 0; i < ADVISOR_AXES; i++)
        text_print_paragraph(stdout,
                             text_format("%s: %s", map_directions[i], advisor_axes[i].title).text);
    for (unsigned panel = 0; panel < advisor_axes[MAP_PANELS].levels; panel++)
        if (map_visited(table, panel, MAP_ANY_ROW))
            print_panel(table, panel);
    for (unsigned i = 0; i < MAP_MARKS; i++)
        printf("%s  %c %s", i == 0 || i == 2 ? "\n" : " ", map_marks[i].symbol,
               map_marks[i].meaning);
    putchar('\n');
}
