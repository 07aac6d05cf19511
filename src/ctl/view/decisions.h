/* A profile's table, read as decisions: the best action in each state, and how sure that is. */
#ifndef QREMAP_CTL_DECISIONS_H
#define QREMAP_CTL_DECISIONS_H

#include "ctl/member.h"
#include "output/table.h"
#include "qlearn/qlearn.h"

struct decision {
    uint64_t state;
    uint64_t visits;
    uint32_t action;
    bool settled;                       /* its error bar is apart from the others */
    const struct qlearn_entry *entries; /* the visited pairs, by action */
    size_t count;
};

struct decision_table {
    json_t *description; /* the daemon's, with `user` and `settled` added */
    bool mapped;         /* a remap profile whose states this qremapctl understands */
    struct qlearn_entry *entries;
    size_t entry_count;
    struct decision *decisions; /* of the visited states, the most visited first */
    size_t decision_count;
    double cheapest_remap; /* the lowest end of any remap's error bar, or INFINITY */
};

/* Of the profile that the command line names. */
struct decision_table decision_table_fetch(void);
void decision_table_free(struct decision_table *table);

/* For its description. */
extern const struct table_column decision_table_fields[];

/* How many decisions are settled, and what that means: lines without markup characters. */
void decision_table_print_settled(const struct decision_table *table);

/* In a mapped table, what was never visited has the advisor's starting value and no error bar. */
struct qlearn_entry decision_entry(const struct decision *decision, uint32_t action);

/* {state, action, q, visits, error}, as the daemon has it. */
json_t *decision_entry_json(const struct qlearn_entry *entry);

#endif
