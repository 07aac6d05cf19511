/* What a profile keeps for the forecast. All zero when new; any finite values are safe. */
#ifndef QREMAP_FORECAST_MEMORY_H
#define QREMAP_FORECAST_MEMORY_H

#include "forecast/kinds.h"

struct remembered_kind {
    double name;  /* a hash, or 0 in a free place */
    double cost;  /* in seconds, or 0 if no item has been seen */
    double error; /* relative */
    double count; /* of the mean rank */
};

/* The kinds follow the drift's regression, the latest first. */
enum {
    FORECAST_DRIFT_XY,
    FORECAST_DRIFT_XX,
    FORECAST_FIRST_KIND,
    FORECAST_MEMORY =
        FORECAST_FIRST_KIND + FORECAST_KINDS * sizeof(struct remembered_kind) / sizeof(double)
};

extern const char *const forecast_memory_names[FORECAST_MEMORY];

/* What is known under this name. Returns false, and only sets the name, if it is new. */
bool forecast_recall(const double memory[FORECAST_MEMORY], const char *name,
                     struct remembered_kind *kind);
void forecast_remember(double memory[FORECAST_MEMORY], const struct remembered_kind *kind);

/* `learned` began as a copy of `base`. Adds what it has learned since to `memory`. */
void forecast_merge_memory(double memory[FORECAST_MEMORY], const double base[FORECAST_MEMORY],
                           const double learned[FORECAST_MEMORY]);

#endif
