/* The policy map of a remap profile. The advisor's axis 0 runs across and axis 1 down; there is a
 * panel for each combination of levels on the further axes. */
#ifndef QREMAP_CTL_MAP_H
#define QREMAP_CTL_MAP_H

#include "ctl/view/decisions.h"

/* What a cell says. */
struct map_mark {
    char symbol;
    const char *style; /* a class in the report's style sheet */
    const char *meaning;
};

enum { MAP_MARKS = 5 };
extern const struct map_mark map_marks[MAP_MARKS];

struct map_text {
    char text[128];
};

const struct map_mark *map_mark(const struct decision *decision);
unsigned map_panel_count(void);
struct decision map_cell(const struct decision_table *table, unsigned panel, unsigned row,
                         unsigned column);
bool map_row_visited(const struct decision_table *table, unsigned panel, unsigned row);
bool map_panel_visited(const struct decision_table *table, unsigned panel);

/* Where on the map an axis is, such as "Across". */
const char *map_direction(unsigned axis);

/* The state's labels from `first_axis` on, as "0.5 / 2-3". */
struct map_text map_labels(uint64_t state, unsigned first_axis);
struct map_text map_panel_title(unsigned panel);

/* For a terminal. Panels and rows that no run has visited are left out. */
void map_print(FILE *out, const struct decision_table *table);

#endif
