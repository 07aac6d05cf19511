/* The policy map of a remap profile, with a place for each of the advisor's axes. */
#ifndef QREMAP_CTL_MAP_H
#define QREMAP_CTL_MAP_H

#include "ctl/view/decisions.h"

enum { MAP_ACROSS, MAP_DOWN, MAP_PANELS, MAP_AXES };
extern const char *const map_directions[MAP_AXES];

/* What a cell says. */
struct map_mark {
    char symbol;
    const char *style; /* a class in the report's style sheet */
    const char *meaning;
};

enum { MAP_MARKS = 5 };
extern const struct map_mark map_marks[MAP_MARKS];

const struct map_mark *map_mark(struct decision decision);
struct decision map_cell(const struct decision_table *table, unsigned panel, unsigned row,
                         unsigned column);

/* Whether any job has met that row of the panel. */
enum { MAP_ANY_ROW = 1000 };
bool map_visited(const struct decision_table *table, unsigned panel, unsigned row);

/* {axes, decisions}, of which each is {state, levels, visits, advice, settled, stay, remap}. */
json_t *map_json(const struct decision_table *table);
json_t *map_decision_json(const struct decision *decision);

/* The state's labels, as "0.9 / 0.5 / 2-3". */
json_t *map_place(uint64_t state);

/* For a terminal. Panels and rows that no job has visited are left out. */
void map_print(const struct decision_table *table);

#endif
