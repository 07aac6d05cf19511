/* Changes to a profile, each of which the saver will write. */
#ifndef QREMAP_DAEMON_CHANGES_H
#define QREMAP_DAEMON_CHANGES_H

#include "daemon/state/profiles.h"

/* Call after anything was learned. */
void profile_changed(struct profile *profile);

/*
 * Creates the profile or replaces its contents. Takes over the table, all of whose pairs the saver
 * has been given under that stage.
 */
void profile_import(struct profile *profile, const struct store_profile *contents,
                    struct qlearn *table, uint64_t stage);

/* Call next if that import may replace nothing: another private daemon may have taken the name. */
void profile_import_only_if_new(struct profile *profile);

/* Creates or resets it as an empty table. False when out of memory. */
bool profile_start_afresh(struct profile *profile, uint32_t encoding,
                          const struct qlearn_params *params);

void profile_delete(struct profile *profile);

/* Takes over a finished job, for the history. */
void profile_add_history(struct profile *profile, struct finished_job *job);

#endif
