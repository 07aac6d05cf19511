/* What a job's record says about its work. */
#ifndef QREMAP_DAEMON_WORK_H
#define QREMAP_DAEMON_WORK_H

#include "forecast/summary.h"
#include "store/store.h"

/* Writes JSON, or nothing while nothing is known. A client may have sent any finite summary. */
void work_describe(const struct forecast_kinds *kinds, const struct forecast_summary *summary,
                   char text[STORE_COSTS_SIZE]);

#endif
