/*
 * The current version of a shared database is the file itself. Each merge first leaves a spare copy
 * and names it in the cell "head", and that copy stands in whenever the file is missing or behind.
 */
#ifndef QREMAP_STORE_RUNS_VERSION_H
#define QREMAP_STORE_RUNS_VERSION_H

#include "store/runs/log.h"

#define HEAD "head"
#define FORMAT_2_DRAFTS "merge"

struct version {
    struct logs logs; /* with the file, they hold every change */
    int fd;           /* -1 at first */
    struct stat file;
    struct path path;
    struct name identity; /* of the database's own file; the head that replaces it ends with this */
};

/* Also keeps a qremapd off the file, where locks work. A failure goes to the store for its copy. */
void version_open(struct version *version, const char *database, bool only_taken,
                  struct store *copy);
void version_close(struct version *version);

/* Brings a copy of the file up to date. */
void version_replay(struct version *version, const char *database, struct store *copy);

/* Whether the file is missing or empty although a merge has written it. */
bool version_is_displaced(const char *database);
bool version_exists(const char *database);

/* Makes an empty file and the folders above it, unless a version exists. Else errno is set. */
bool version_create(const char *database);

#endif
