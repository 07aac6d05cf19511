/* Changes to a profile that the caller holds, each of which the saver will write. */
#ifndef QREMAP_DAEMON_CHANGES_H
#define QREMAP_DAEMON_CHANGES_H

#include "daemon/disk/saver.h"

/* Call after anything was learned. */
void profile_changed(struct profile *profile);

/*
 * Creates the profile or replaces its contents. Takes over the table, all of whose pairs the saver
 * has been given under that stage. `only_new` keeps it out of a shared database in which another
 * private daemon has taken the name.
 */
void profile_import(struct profile *profile, const struct store_profile *contents,
                    struct qlearn *table, uint64_t stage, bool only_new);

void profile_delete(struct profile *profile);

/* Takes over a finished job, for the history. */
void profile_add_history(struct profile *profile, struct store_job *job);

#endif
