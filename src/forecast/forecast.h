/* Forecasts each rank's load, and turns that into a factor for the weights of its work. */
#ifndef QREMAP_FORECAST_FORECAST_H
#define QREMAP_FORECAST_FORECAST_H

enum { FORECAST_MEMORY = 2 };

/* The names under which a profile stores what the forecast has learned. All zero when new. */
extern const char *const forecast_memory_names[FORECAST_MEMORY];

#endif
