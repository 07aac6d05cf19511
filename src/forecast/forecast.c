#include "forecast/forecast.h"

const char *const forecast_memory_names[FORECAST_MEMORY] = {"drift_xy", "drift_xx"};
