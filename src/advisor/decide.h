/* A job, as the calls of advisor.c and the decisions of decide.c share it. */
#ifndef QREMAP_ADVISOR_DECIDE_H
#define QREMAP_ADVISOR_DECIDE_H

#include "advisor/accounts.h"
#include "advisor/asks.h"
#include "advisor/estimate/futility.h"
#include "advisor/learning.h"
#include "advisor/limits.h"
#include "advisor/profile.h"

struct advisor_job {
    struct advisor_profile *profile;
    struct advisor_options options;
    struct estimates estimates;
    struct remap_limits limits;
    struct futility futility;
    struct asks asks;
    struct learning learning;
    struct rule_progress progress;
    struct accounts accounts;

    struct advisor_advice advice;
    enum limit forced_by;
    double hidden; /* of the latest report, as are the next two */
    double delay;
    bool crowded;
    bool weighted;
    bool warned;

    /* A remap that may have moved nothing, until the next step tells. */
    bool remap_in_doubt;
    double doubtful_cost;

    double frozen_memory[]; /* in place of the profile's */
};

static inline void advise(struct advisor_job *job, bool remap, const char *reason)
{
    job->advice.remap = remap;
    job->advice.reason = reason;
}

/* Sets the job's advice. A step that can be followed by a remap is an ask with nothing known. */
void decide(struct advisor_job *job, const struct advisor_ask *ask);

#endif
