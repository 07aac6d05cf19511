#include "forecast/memory.h"
