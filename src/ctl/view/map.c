/* Lays out the policy map, and draws it in characters. */
#include "ctl/view/map.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

#include "advisor/advisor.h"
#include "advisor/state.h"
#include "output/text.h"

static_assert((int)MAP_AXES == ADVISOR_AXES, "each axis needs a place on the map");

enum { PANEL_GAP = 2 };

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
    return decision_table_at(table, advisor_state((unsigned[]){column, row, panel}));
}

bool map_row_visited(const struct decision_table *table, unsigned panel, unsigned row)
{
    for (unsigned column = 0; column < advisor_axes[MAP_ACROSS].levels; column++)
        if (map_cell(table, panel, row, column).visits > 0)
            return true;
    return false;
}

bool map_panel_visited(const struct decision_table *table, unsigned panel)
{
    for (unsigned row = 0; row < advisor_axes[MAP_DOWN].levels; row++)
        if (map_row_visited(table, panel, row))
            return true;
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

/* Panels that stand side by side. */
struct band {
    unsigned panels[TEXT_WIDTH];
    unsigned count;
    int margin, panel_width;
};

/* A space and the label. */
static int label_width(unsigned axis, unsigned level)
{
    return 1 + (int)strlen(advisor_axes[axis].labels[level]);
}

static struct band empty_band(void)
{
    struct band band = {.panel_width = PANEL_GAP};
    for (unsigned row = 0; row < advisor_axes[MAP_DOWN].levels; row++)
        band.margin = MAX(band.margin, label_width(MAP_DOWN, row));
    for (unsigned column = 0; column < advisor_axes[MAP_ACROSS].levels; column++)
        band.panel_width += label_width(MAP_ACROSS, column);
    return band;
}

static void print_titles(const struct band *band)
{
    int column = 0;
    for (unsigned i = 0; i < band->count; i++) {
        int start = band->margin + (int)i * band->panel_width + PANEL_GAP + 1;
        column +=
            printf("%*s[%s]", start - column, "", advisor_axes[MAP_PANELS].labels[band->panels[i]]);
    }
    putchar('\n');
}

/* With no table, the labels of the columns. */
static void print_row(const struct decision_table *table, const struct band *band, unsigned row)
{
    printf("%*s", band->margin, table ? advisor_axes[MAP_DOWN].labels[row] : "");
    for (unsigned i = 0; i < band->count; i++) {
        printf("%*s", PANEL_GAP, "|");
        for (unsigned column = 0; column < advisor_axes[MAP_ACROSS].levels; column++) {
            int width = label_width(MAP_ACROSS, column);
            if (table)
                printf("%*c", width,
                       map_mark(map_cell(table, band->panels[i], row, column))->symbol);
            else
                printf("%*s", width, advisor_axes[MAP_ACROSS].labels[column]);
        }
    }
    putchar('\n');
}

static void print_band(const struct decision_table *table, const struct band *band)
{
    putchar('\n');
    print_titles(band);
    print_row(NULL, band, 0);
    for (unsigned row = 0; row < advisor_axes[MAP_DOWN].levels; row++) {
        bool visited = false;
        for (unsigned i = 0; i < band->count; i++)
            visited = visited || map_row_visited(table, band->panels[i], row);
        if (visited)
            print_row(table, band, row);
    }
}

void map_print(const struct decision_table *table)
{
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++) {
        char line[512];
        snprintf(line, sizeof line, "%s: %s", map_directions[axis], advisor_axes[axis].title);
        text_print_paragraph(stdout, line);
    }
    struct band band = empty_band();
    for (unsigned panel = 0; panel < advisor_axes[MAP_PANELS].levels; panel++) {
        if (map_panel_visited(table, panel))
            band.panels[band.count++] = panel;
        bool full = band.margin + (int)(band.count + 1) * band.panel_width > TEXT_WIDTH;
        if (band.count > 0 && (full || panel + 1 == advisor_axes[MAP_PANELS].levels)) {
            print_band(table, &band);
            band.count = 0;
        }
    }
    for (unsigned i = 0; i < MAP_MARKS; i++)
        printf("%s  %c %s", i == 0 || i == 2 ? "\n" : " ", map_marks[i].symbol,
               map_marks[i].meaning);
    putchar('\n');
}
