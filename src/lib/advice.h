/*
 * Where a job's advice comes from: the daemon when it can be had, else an advisor in the process.
 * That one sees every report too, so that it can take over in the middle of a cycle.
 */
#ifndef QREMAP_LIB_ADVICE_H
#define QREMAP_LIB_ADVICE_H

#include <qremap/qremap.h>

#include "advisor/advisor.h"
#include "forecast/job.h"

struct advice;

/* NULL when out of memory. Sets `memory` to the profile's, if the daemon gives it. */
struct advice *advice_open(const char *profile, const struct qremap_options *options,
                           const struct advisor_options *settings,
                           const struct forecast_kinds *kinds, double memory[FORECAST_MEMORY]);

/* Frees it, and returns whether the daemon confirmed that all is on disk. Accepts NULL. */
bool advice_close(struct advice *advice);

/*
 * Unless a call `waits`, the daemon hears of it with the next one that does, and the answer is that
 * of the advisor in the process.
 */
bool advice_step(struct advice *advice, const struct advisor_report *report, bool waits);
void advice_remapped(struct advice *advice, double cost, bool waits);

bool advice_ask(struct advice *advice, const struct advisor_ask *ask);

/* Does not wait. */
void advice_learned(struct advice *advice, const double news[FORECAST_NEWS]);

/* Accepts NULL. */
enum qremap_source advice_source(const struct advice *advice);

#endif
