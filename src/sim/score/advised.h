/* The policy of an application that follows the real advisor, through the library's gathering. */
#ifndef QREMAP_SIM_ADVISED_H
#define QREMAP_SIM_ADVISED_H

#include "gather/scored.h"
#include "sim/score/policy.h"

enum reporting { REPORT_SECONDS, REPORT_WORK, REPORT_TIME };

/* How the application talks to the advisor. */
struct advised_options {
    enum reporting reporting;
    enum coupling coupling;
    bool basic_calls; /* it tells neither the run's length nor when a remap is possible */
    bool weights;     /* its remaps use the forecast's, if it reports loads and the run can */
    bool frozen;      /* as in struct advisor_options, like the rest */
    double remap_cost;
    uint64_t seed;
};

struct advised {
    struct remap_policy policy;
    struct advised_options options;
    struct scored_job *job;

    /* Only for weights. */
    struct advisor_profile *profile;
    struct forecast_job *forecast;
    double *per_rank; /* [ranks] loads, or factors */
};

/* The caller destroys its table. */
struct advisor_profile advised_new_profile(void);

/* Opens a job of the profile, for one play of the run. */
struct advised advised_open(struct advisor_profile *profile, struct advised_options options,
                            const struct run *run);
void advised_close(struct advised *advised);

/* The parts of the policy, for a test that disturbs what is reported. */
struct advisor_report advised_report(const struct advised *advised, const struct played_step *step);
bool advised_send(struct advised *advised, const struct played_step *step,
                  const struct advisor_report *report);
void advised_remapped(struct advised *advised, double cost);

#endif
