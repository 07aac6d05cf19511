/*
 * A database that no daemon serves, which jobs on several hosts may share over NFS.
 *
 * Whoever opens FILE holds the lock FILE.runs/lock, and only briefly. Each `qremapctl run` learns
 * into a branch of its own (see branch.h), and whoever takes the lock next folds in every branch
 * whose run has ended, however it ended.
 */
#ifndef QREMAP_CTL_USERDB_H
#define QREMAP_CTL_USERDB_H

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>

struct userdb {
    char path[PATH_MAX];
    char runs[PATH_MAX + sizeof ".runs"];
    int lock; /* -1 while not held */
};

/* Each of these says why it failed. */

/* A NULL path means the user's own, in the XDG state folder. Touches no file. */
struct userdb *userdb_create(const char *path);

/* Releases the lock. Accepts NULL. */
void userdb_destroy(struct userdb *userdb);

/* Whether there is a database, or the folder of runs that will make one. */
bool userdb_exists(const struct userdb *userdb);

bool userdb_make_folders(const struct userdb *userdb);

/* Takes the lock and folds in the ended runs. A database without the folder needs neither. */
bool userdb_acquire(struct userdb *userdb, double deadline);
void userdb_release(struct userdb *userdb);

/* The sockets of the runs in progress, as an array of strings. Only those on this host answer. */
json_t *userdb_run_sockets(const struct userdb *userdb);

#endif
