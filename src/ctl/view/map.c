/* Lays out the policy map, and draws it in characters. */
#include "ctl/view/map.h"

#include <string.h>
#include <sys/param.h>

#include "advisor/advisor.h"
#include "advisor/state.h"
#include "output/text.h"

enum { ACROSS, DOWN, FIRST_PANEL_AXIS };
enum { PANEL_GAP = 2 };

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

bool map_row_visited(const struct decision_table *table, unsigned panel, unsigned row)
{
    for (unsigned column = 0; column < advisor_axes[ACROSS].levels; column++)
        if (map_cell(table, panel, row, column).visits > 0)
            return true;
    return false;
}

bool map_panel_visited(const struct decision_table *table, unsigned panel)
{
    for (unsigned row = 0; row < advisor_axes[DOWN].levels; row++)
        if (map_row_visited(table, panel, row))
            return true;
    return false;
}

const char *map_direction(unsigned axis)
{
    static const char *const directions[] = {"Across", "Down", "Panels", "After the /"};
    return directions[MIN(axis, COUNT(directions) - 1)];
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
    unsigned panels[TEXT_WIDTH];
    unsigned count;
    int margin, panel_width;
};

/* A space and the label. */
static int label_width(unsigned axis, unsigned level)
{
    return 1 + MAX((int)strlen(advisor_axes[axis].labels[level]), 1);
}

static int margin_width(void)
{
    int width = 0;
    for (unsigned row = 0; row < advisor_axes[DOWN].levels; row++)
        width = MAX(width, label_width(DOWN, row));
    return width;
}

/* Of the columns, or of the longest title if that is wider. */
static int panel_width(void)
{
    int width = 0;
    for (unsigned column = 0; column < advisor_axes[ACROSS].levels; column++)
        width += label_width(ACROSS, column);
    for (unsigned panel = 0; panel < map_panel_count(); panel++)
        width = MAX(width, (int)(strlen(map_panel_title(panel).text) + strlen(" []")));
    return PANEL_GAP + width;
}

static void print_titles(FILE *out, const struct band *band)
{
    int column = 0;
    for (unsigned i = 0; i < band->count; i++) {
        int start = band->margin + (int)i * band->panel_width + PANEL_GAP + 1;
        column +=
            fprintf(out, "%*s[%s]", start - column, "", map_panel_title(band->panels[i]).text);
    }
    fputc('\n', out);
}

/* With no table, the labels of the columns. */
static void print_row(FILE *out, const struct decision_table *table, const struct band *band,
                      unsigned row)
{
    int used = fprintf(out, "%*s", band->margin, table ? advisor_axes[DOWN].labels[row] : "");
    for (unsigned i = 0; i < band->count; i++) {
        used +=
            fprintf(out, "%*s", band->margin + (int)i * band->panel_width + PANEL_GAP - used, "|");
        for (unsigned column = 0; column < advisor_axes[ACROSS].levels; column++) {
            int width = label_width(ACROSS, column);
            if (table) {
                struct decision cell = map_cell(table, band->panels[i], row, column);
                used += fprintf(out, "%*c", width, map_mark(&cell)->symbol);
            } else {
                used += fprintf(out, "%*s", width, advisor_axes[ACROSS].labels[column]);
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
            visited = visited || map_row_visited(table, band->panels[i], row);
        if (visited)
            print_row(out, table, band, row);
    }
}

void map_print(FILE *out, const struct decision_table *table)
{
    for (unsigned axis = 0; axis < ADVISOR_AXES; axis++) {
        char line[512];
        snprintf(line, sizeof line, "%s: %s", map_direction(axis), advisor_axes[axis].title);
        text_print_paragraph(out, line);
    }
    struct band band = {.margin = margin_width(), .panel_width = panel_width()};
    for (unsigned panel = 0; panel < map_panel_count(); panel++) {
        if (map_panel_visited(table, panel))
            band.panels[band.count++] = panel;
        bool full = band.margin + (int)(band.count + 1) * band.panel_width > TEXT_WIDTH;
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
