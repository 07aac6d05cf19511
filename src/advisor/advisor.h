/* Turns step reports into remap advice. No I/O, no clock, no globals: see docs/advisor.md. */
#ifndef QREMAP_ADVISOR_ADVISOR_H
#define QREMAP_ADVISOR_ADVISOR_H

#include "advisor/accounts.h"
#include "advisor/profile.h"
#include "advisor/report.h"

struct advisor_job;

/* NULL when out of memory. The profile outlives the job; its table may be swapped between calls. */
struct advisor_job *advisor_job_create(struct advisor_profile *profile,
                                       const struct advisor_options *options);

/* Teaches the profile what is still pending. Accepts NULL. */
void advisor_job_destroy(struct advisor_job *job);

struct advisor_advice advisor_step(struct advisor_job *job, const struct advisor_report *report);
struct advisor_advice advisor_ask(struct advisor_job *job, const struct advisor_ask *ask);

/* Says that the next remap uses the forecast's weights. */
void advisor_expect_weights(struct advisor_job *job);

void advisor_remapped(struct advisor_job *job, double cost);

/* The latest advice again. */
struct advisor_advice advisor_query(const struct advisor_job *job);
struct advisor_summary advisor_summary(const struct advisor_job *job);

#endif
