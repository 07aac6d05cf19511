/* Job numbers that are unique among all the runs on one database. */
#ifndef QREMAP_STORE_RUNS_COUNTER_H
#define QREMAP_STORE_RUNS_COUNTER_H

#include <stdint.h>

/* A number above `last` that nobody has had. If the counter cannot be moved, last + 1. */
int64_t counter_next(const char *database, int64_t last);

#endif
