/* A copy of a database that costs nothing to make: a page is copied only when it is written. */
#ifndef QREMAP_STORE_RUNS_OVERLAY_H
#define QREMAP_STORE_RUNS_OVERLAY_H

/*
 * Creates a file and returns the SQLite VFS under which it reads as a copy
 * of `original`, an open file that nobody changes, or -1 for an empty one. A process has one
 * overlay at a time. NULL, with errno set, on failure.
 */
const char *overlay_create(const char *path, int original);

void overlay_destroy(void);

#endif
