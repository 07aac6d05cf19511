/* A progress bar on standard error, if that is a terminal and the work turns out to be long. */
#ifndef QREMAP_OUTPUT_PROGRESS_H
#define QREMAP_OUTPUT_PROGRESS_H

#include <stdbool.h>

struct progress {
    const char *label;
    bool on_terminal;
    double next_draw;
};

struct progress progress_start(const char *label);

/* The fraction done, from 0 to 1. Costs one clock reading at most. Accepts NULL. */
void progress_update(struct progress *progress, double fraction);

/* Wipes the bar, if one is drawn. */
void progress_finish(void);

#endif
