/* Makes the changes of private daemons again, on a database that others may have changed since. */
#ifndef QREMAP_STORE_RUNS_REPLAY_H
#define QREMAP_STORE_RUNS_REPLAY_H

#include "store/runs/batch.h"

/* All of these go between store_begin_write and store_end. */

/* Replays those that the database lacks. Each writer's must be in order. */
void replay_batches(struct store *store, const struct batch *batches, size_t count);
void replay_one(struct store *store, struct batch_change *change, const char *writer);

/* How many of a writer's batches the database has. */
uint64_t replay_progress(struct store *store, const char *writer);
void replay_set_progress(struct store *store, const char *writer, uint64_t batches);

void replay_generation(struct store *store, const struct store_key *key,
                       char generation[GENERATION_SIZE]);
void replay_set_generation(struct store *store, const struct store_key *key,
                           const char *generation);

/* Whether the learning of one means the same to the other. */
bool replay_same_kind(const struct store_profile *first, const struct store_profile *second);

#endif
