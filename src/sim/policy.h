/* Policies that decide step by step when to remap, and the loop that plays a run under one. */
#ifndef QREMAP_SIM_POLICY_H
#define QREMAP_SIM_POLICY_H

#include "advisor/advisor.h"
#include "sim/run.h"

/* The step that has just ended. */
struct step {
    const struct run *run;
    size_t index;
    size_t mapping;
    struct load busy;
};

/* The first member of a structure that holds the policy's own state. */
struct policy {
    bool (*wants_remap)(struct policy *policy, const struct step *step);
    void (*remapped)(struct policy *policy, double cost);
};

/* Unless `schedule` is NULL, schedule[step] is set to whether a remap followed that step. */
struct outcome policy_play(struct policy *policy, const struct run *run, double price,
                           bool *schedule);

/* The published rules. They always see the ranks' busy times and know what a remap costs. */

/* After every `interval` steps, remap if max / mean reaches the threshold. */
struct setting {
    size_t interval;
    double threshold;
};

struct rule {
    struct policy policy;
    struct setting setting;
    double remap_cost; /* of the latest remap */
    double waited;     /* since then */
};

struct rule rule_threshold(struct setting setting);
struct rule rule_menon(double price);
struct rule rule_stop_at_rise(double price);

/* The advisor. */

enum reporting { REPORT_SECONDS, REPORT_WORK, REPORT_TIME };

/* The caller destroys its table. */
struct advisor_profile policy_new_profile(void);

/* What an application tells the advisor after this step. */
struct advisor_report step_report(const struct step *step, enum reporting reporting);

/* Plays the run as one job of the profile. The unit of the options follows from `reporting`. */
struct outcome policy_play_advisor(struct advisor_profile *profile, struct advisor_options options,
                                   enum reporting reporting, const struct run *run, double price,
                                   bool *schedule);

#endif
