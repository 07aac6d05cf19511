/* Turns step reports into remap advice. No I/O, no clock, no globals: see docs/advisor.md. */
#ifndef QREMAP_ADVISOR_ADVISOR_H
#define QREMAP_ADVISOR_ADVISOR_H

#include "advisor/accounts.h"
#include "advisor/profile.h"
#include "advisor/report.h"
#include "advisor/rule.h"

struct advisor_options {
    enum advisor_unit unit;
    double remap_cost; /* a guess in seconds, or 0 for none */
    uint64_t steps;    /* the job's planned length, or 0 if unknown */
    struct remap_rule
        rule; /* a rival that gives the advice, while the advisor watches and learns */
    uint64_t seed;
    bool frozen; /* leave the profile as it is, to measure what learning earns */
};

struct advisor_advice {
    bool remap;
    const char *reason;  /* static, and needs no JSON escapes */
    const char *warning; /* the same, or NULL: a fault in the reports, told once in a job */
    uint64_t state;
    double q[ADVISOR_ACTIONS];
};

struct advisor_job;

/* NULL when out of memory. The profile outlives the job; its table may be swapped between calls. */
struct advisor_job *advisor_job_create(struct advisor_profile *profile,
                                       const struct advisor_options *options);

/* Teaches the profile what is still pending. Accepts NULL. */
void advisor_job_destroy(struct advisor_job *job);

struct advisor_advice advisor_step(struct advisor_job *job, const struct advisor_report *report);
struct advisor_advice advisor_ask(struct advisor_job *job, const struct advisor_chance *chance);

/* Says that the next remap uses the forecast's weights. */
void advisor_expect_weights(struct advisor_job *job);

void advisor_remapped(struct advisor_job *job, double cost);

/* The latest advice again. */
struct advisor_advice advisor_query(const struct advisor_job *job);
struct advisor_summary advisor_summary(const struct advisor_job *job);

#endif
