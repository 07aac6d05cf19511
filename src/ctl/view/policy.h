/* A profile's table, read as decisions: the best action in each state, and how sure that is. */
#ifndef QREMAP_CTL_POLICY_H
#define QREMAP_CTL_POLICY_H

#include "ctl/session.h"
#include "qlearn/qlearn.h"

struct decision {
    uint64_t state;
    uint64_t visits;
    uint32_t action;
    bool settled;                       /* see describe_settled */
    const struct qlearn_entry *entries; /* the visited pairs, by action */
    size_t count;
};

struct policy {
    json_t *description; /* the daemon's, with `user` and `settled` added */
    bool mapped;         /* a remap profile whose states this qremapctl understands */
    struct qlearn_entry *entries;
    size_t entry_count;
    struct decision *decisions; /* of the visited states, the most visited first */
    size_t decision_count;
    double cheapest_remap; /* the lowest end of any remap's error bar, or INFINITY */
};

/* Of the profile that the session's parameters name. Call policy_free even after a failure. */
bool policy_fetch(struct session *session, struct policy *policy);
void policy_free(struct policy *policy);

/* For a mapped policy. What was never visited has the advisor's starting value and no error bar. */
struct decision policy_decision(const struct policy *policy, uint64_t state);
struct qlearn_entry policy_entry(const struct decision *decision, uint32_t action);

#endif
