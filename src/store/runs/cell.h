/*
 * A cell is a folder with one empty file, whose name is its value: a number, then a dot and text
 * that never comes again. Of those who rename that file, exactly one succeeds.
 */
#ifndef QREMAP_STORE_RUNS_CELL_H
#define QREMAP_STORE_RUNS_CELL_H

#include "store/runs/files.h"

/* The value is "" until the first swap. These two return false with errno set. */
bool cell_read(const char *database, const char *cell, struct path *value);

/* Fails with EAGAIN if the value is no longer `from`. */
bool cell_swap(const char *database, const char *cell, const char *from, const char *to);

int64_t cell_number(const char *value);

/* A number above `last` that no job has had. If the cell cannot be changed, last + 1. */
int64_t cell_next_job(const char *database, int64_t last);

#endif
