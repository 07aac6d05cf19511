/* Prints the results of a study. */
#ifndef QREMAP_SIM_RESULTS_H
#define QREMAP_SIM_RESULTS_H

#include "sim/study.h"

/* Adds the cases and their summary to `document`, prints that or tables, and frees them. */
void results_print(const struct study *study, json_t *document);

#endif
