/* A profile's facts and decisions as rows, which `show` and `report` both present. */
#ifndef QREMAP_CTL_DESCRIBE_H
#define QREMAP_CTL_DESCRIBE_H

#include "ctl/view/decisions.h"
#include "output/table.h"

/* For decision_table.description. */
extern const struct table_column describe_fields[];

/* How many decisions are settled, and what that means: lines without markup characters. */
void describe_settled(const struct decision_table *table);

/* {state, action, q, visits, error}, as the daemon has it. */
json_t *describe_entry(const struct qlearn_entry *entry);

/* For a mapped table: {state, levels, visits, advice, settled, stay, remap}. */
json_t *describe_decision(const struct decision *decision);

/* For a mapped table: {axes, decisions}. */
json_t *describe_map(const struct decision_table *table);

#endif
