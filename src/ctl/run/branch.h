/* One run's branch of the user's database: the files NAME.* in the folder of runs. */
#ifndef QREMAP_CTL_BRANCH_H
#define QREMAP_CTL_BRANCH_H

#include <limits.h>
#include <stdbool.h>

#define BRANCH_CLAIM ".claim" /* locked for as long as the run lives */
#define BRANCH_BASE ".base"   /* the user's database when the run began; missing counts as empty */
#define BRANCH_DATABASE ".db" /* begins as a copy of the base, and is what the daemon serves */
#define BRANCH_SOCKET ".socket" /* a link to that daemon's socket */

struct branch {
    const char *folder;
    char name[48]; /* unique, and sorts by date */
    int claim;     /* -1 while not held */
};

struct branch_path {
    char text[PATH_MAX + 80];
};

struct branch_path branch_file(const struct branch *branch, const char *suffix);

/* Oldest first, until `visit` returns false. */
void branch_each(const char *folder, bool (*visit)(struct branch *, void *), void *context);

/* Claims a branch whose run has ended. False while it lives. */
bool branch_claim_ended(struct branch *branch);
void branch_release(struct branch *branch);

/* The rest say why they failed. */

/* Makes and claims an empty branch. */
bool branch_begin(struct branch *branch, const char *folder);

/* The two steps that fill it. The first needs the database's lock. Failure leaves it empty. */
bool branch_copy_base(const struct branch *branch, const char *database);
bool branch_copy_database(const struct branch *branch);

/* Under the database's lock: merges a claimed branch and removes it, or keeps it for later.
 * False if the database is of no use to any branch. */
bool branch_fold(const struct branch *branch, const char *database);
void branch_say_kept(const struct branch *branch);

#endif
