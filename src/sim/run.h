/* Until the traces have moved to job.h. */
#include "sim/job.h"
#define run job
