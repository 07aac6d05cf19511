/*
 * Pairs that belong to no profile: those of an import in progress, which a "stage" numbered from 1
 * holds, and discarded ones. They are written and deleted a slice at a time, so that replacing a
 * table of any size takes only short transactions. These calls are writes: see store_begin_write.
 */
#ifndef QREMAP_STORE_DETACHED_H
#define QREMAP_STORE_DETACHED_H

#include "store/store.h"

/* The owner that store_list_usage reports for them. */
#define STORE_DETACHED INT64_C(-2)

#define STORE_NO_STAGE 0

void store_stage_pairs(struct store *store, uint64_t stage, const struct store_pair *pairs,
                       size_t count);
void store_discard_stage(struct store *store, uint64_t stage);
void store_discard_all_stages(struct store *store);

/* Discards a stored profile's pairs, and gives it those of the stage, which ends. */
void store_replace_pairs(struct store *store, const struct store_key *key, uint64_t stage);

/* Deletes about `limit` discarded pairs. Returns whether any may be left. */
bool store_sweep(struct store *store, size_t limit);

#endif
