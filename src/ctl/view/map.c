/* Lays out the policy map, and draws it in characters. */
#include "ctl/view/map.h"

#include <string.h>

#include "advisor/advisor.h"
#include "advisor/state.h"

enum { ACROSS, DOWN, FIRST_PANEL_AXIS };
enum { PANEL_GAP = 2 };

const char *const map_note[MAP_NOTE_LINES] = {
    "The going rate is the time a step is expected to lose, remaps included.",
    "+0% is that rate, and -100% is the loss that no remap removes.",
    "A percentage marks where its range begins.",
};

const struct map_mark map_marks[MAP_MARKS] = {
    {'R', "remap", "remap, settled"}, {'r', "remap open", "remap, not settled"},
    {'=', "stay", "stay, settled"},   {'-', "stay open", "stay, not settled"},
    {'.', "unmet", "never met"},
};

const struct map_mark *map_mark(const struct decision *decision)
{
    if (decision->visits == 0)
        return &map_marks[MAP_MARKS - 1];
    return &map_marks[2 * (decision->action == ADVISOR_STAY) + !decision->settled];
}

unsigned map_panel_count(void)
{
    unsigned count = 1;
    for (unsigned axis = FIRST_PANEL_AXIS; axis < ADVISOR_AXES; axis++)
        count *= advisor_axes[axis].levels;
    return count;
}

static uint64_t state_at(unsigned panel, unsigned row, unsigned column)
{
    unsigned levels[ADVISOR_AXES] = {[ACROSS] = column, [DOWN] = row};
    for (unsigned axis = FIRST_PANEL_AXIS; axis < ADVISOR_AXES; axis++) {
        levels[axis] = panel % advisor_axes[axis].levels;
        panel /= advisor_axes[axis].levels;
    }
    return advisor_state(levels);
}

struct decision map_cell(const struct decision_table *table, unsigned panel, unsigned row,
                         unsigned column)
{
    return decision_table_at(table, state_at(panel, row, column));
}

static bool row_visited(const struct decision_table *table, unsigned panel, unsigned row)
{
    for (unsigned column = 0; column < advisor_axes[ACROSS].levels; column++)
        if (map_cell(table, panel, row, column).visits > 0)
            return true;
    return false;
}

bool map_panel_visited(const struct decision_table *table, unsigned panel)
{
    for (unsigned row = 0; row < advisor_axes[DOWN].levels; row++)
        if (row_visited(table, panel, row))
            return true;
    return false;
}

const char *map_direction(unsigned axis)
{
    return axis == ACROSS ? "Across" : axis == DOWN ? "Down" : "Panels";
}

struct map_text map_labels(uint64_t state, unsigned first_axis)
{
    struct map_text labels = {""};
    for (unsigned axis = first_axis; axis < ADVISOR_AXES; axis++) {
        size_t used = strlen(labels.text);
        snprintf(labels.text + used, sizeof labels.text - used, "%s%s", used ? " / " : "",
                 advisor_axes[axis].labels[advisor_state_level(state, axis)]);
    }
    return labels;
}

struct map_text map_panel_title(unsigned panel)
{
    return map_labels(state_at(panel, 0, 0), FIRST_PANEL_AXIS);
}

/* Panels that stand side by side. */
struct band {
    unsigned panels[CTL_MAP_WIDTH];
    unsigned count;
};

/* A space and the longest label. */
static int cell_width(unsigned axis)
{
    size_t longest = 1;
    for (unsigned level = 0; level < advisor_axes[axis].levels; level++)
        if (strlen(advisor_axes[axis].labels[level]) > longest)
            longest = strlen(advisor_axes[axis].labels[level]);
    return 1 + (int)longest;
}

static int panel_width(void)
{
    return PANEL_GAP + (int)advisor_axes[ACROSS].levels * cell_width(ACROSS);
}

static void print_titles(FILE *out, const struct band *band)
{
    int indent = cell_width(DOWN) + PANEL_GAP + 1;
    for (unsigned i = 0; i < band->count; i++)
        indent =
            panel_width() -
            (fprintf(out, "%*s[%s]", indent, "", map_panel_title(band->panels[i]).text) - indent);
    fputc('\n', out);
}

/* With no table, the labels of the columns. */
static void print_row(FILE *out, const struct decision_table *table, const struct band *band,
                      unsigned row)
{
    fprintf(out, "%*s", cell_width(DOWN), table ? advisor_axes[DOWN].labels[row] : "");
    for (unsigned i = 0; i < band->count; i++) {
        fprintf(out, "%*s", PANEL_GAP, "|");
        for (unsigned column = 0; column < advisor_axes[ACROSS].levels; column++) {
            if (table) {
                struct decision cell = map_cell(table, band->panels[i], row, column);
                fprintf(out, "%*c", cell_width(ACROSS), map_mark(&cell)->symbol);
            } else {
                fprintf(out, "%*s", cell_width(ACROSS), advisor_axes[ACROSS].labels[column]);
            }
        }
    }
    fputc('\n', out);
}

static void print_band(FILE *out, const struct decision_table *table, const struct band *band)
{
    fputc('\n', out);
    if (map_panel_count() > 1)
        print_titles(out, band);
    print_row(out, NULL, band, 0);
    for (unsigned row = 0; row < advisor_axes[DOWN].levels; row++) {
        bool visited = false;
        for (unsigned i = 0; i < band->count; i++)
            visited = visited || row_visited(table, band->panels[i], row);
        if (visited)
            print_row(out, table, band, row);
    }
}

void map_print(FILE *out, const struct decision_table *table)
{
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++)
        fprintf(out, "  %-8s%s\n", map_direction(axis), advisor_axes[axis].title);
    for (unsigned line = 0; line < MAP_NOTE_LINES; line++)
        fprintf(out, "  %s\n", map_note[line]);
    struct band band = {0};
    for (unsigned panel = 0; panel < map_panel_count(); panel++) {
        if (map_panel_visited(table, panel))
            band.panels[band.count++] = panel;
        bool full = cell_width(DOWN) + (int)(band.count + 1) * panel_width() > CTL_MAP_WIDTH;
        if (band.count > 0 && (full || panel + 1 == map_panel_count())) {
            print_band(out, table, &band);
            band.count = 0;
        }
    }
    for (unsigned i = 0; i < MAP_MARKS; i++)
        fprintf(out, "%s  %c %s", i == 0 || i == 2 ? "\n" : " ", map_marks[i].symbol,
                map_marks[i].meaning);
    fputc('\n', out);
}
