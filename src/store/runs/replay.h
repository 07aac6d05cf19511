/* Makes the changes of private daemons again, on a database that others may have changed since. */
#ifndef QREMAP_STORE_RUNS_REPLAY_H
#define QREMAP_STORE_RUNS_REPLAY_H

#include "store/runs/batch.h"

/* Sorts the list, and replays in one transaction the batches that the database lacks. */
void replay_changes(struct store *store, struct batch_change **changes);

/* How many of a writer's batches the database has. */
uint64_t replay_progress(struct store *store, const char *writer);

/* For a change that has been made: its batch, and the generation that it begins, if any. */
void replay_note_batch(struct store *store, const struct batch_change *change);
void replay_note_generation(struct store *store, const struct batch_change *change);

/* The text lasts until the next query. */
const char *replay_generation(struct store *store, const struct store_key *key);

/* Whether the learning of one means the same to the other. */
bool replay_same_kind(const struct store_profile *first, const struct store_profile *second);

#endif
