/*
 * Where a job's advice comes from: the daemon when it can be had, else an advisor in the process.
 * That one sees every report too, so that it can take over in the middle of a cycle.
 */
#ifndef QREMAP_LIB_ADVICE_H
#define QREMAP_LIB_ADVICE_H

#include "advisor/advisor.h"
#include "gather/reporter.h"
#include "lib/settings.h"

struct advice;

/* NULL when out of memory. Sets the source, and the memory if the daemon gives the profile's. */
struct advice *advice_open(const char *profile, const struct qremap_options *options,
                           struct job_settings *settings);

/* Frees it, and returns whether the daemon confirmed that all is on disk. Accepts NULL. */
bool advice_close(struct advice *advice);

/* A report that does not wait is answered by the advisor in the process. */
consult_function advice_step;
remapped_function advice_remapped;

struct answer advice_ask(struct advice *advice, const struct advisor_ask *ask);

/* Passes on what the forecast has learned, without waiting. Accepts NULL. */
void advice_learned(struct advice *advice, const struct forecast_job *forecast);

#endif
