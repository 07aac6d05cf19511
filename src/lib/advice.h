/*
 * Where a job's advice comes from: the daemon when it can be had, else an advisor in the process.
 * That one sees every report too, so that it can take over in the middle of a cycle.
 */
#ifndef QREMAP_LIB_ADVICE_H
#define QREMAP_LIB_ADVICE_H

#include <qremap/qremap.h>

#include "advisor/advisor.h"

struct advice;

/* NULL when out of memory. */
struct advice *advice_open(const char *profile, const struct qremap_options *options,
                           const struct advisor_options *settings);

/* Frees it, and returns whether the daemon confirmed that all is on disk. Accepts NULL. */
bool advice_close(struct advice *advice);

/*
 * Unless a call `waits`, the daemon hears of it with the next one that does, and the answer is that
 * of the advisor in the process.
 */
bool advice_step(struct advice *advice, const struct advisor_report *report, bool waits);
void advice_remapped(struct advice *advice, double cost, bool waits);

bool advice_ask(struct advice *advice, const struct advisor_chance *chance);

/* forecast_learn on the job's profile. The next remap is then expected to use weights. */
void advice_gains(struct advice *advice, const double evidence[FORECAST_EVIDENCE],
                  double gains[FORECAST_GAINS]);

/* Accepts NULL. */
enum qremap_source advice_source(const struct advice *advice);

#endif
