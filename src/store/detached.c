/* Detached pairs hang on hidden rows of `profiles`, and change hands by an exchange of ids. */
#include "store/detached.h"

#include <inttypes.h>

#include "store/internal.h"

/* A stage's name is its number. The names of discarded rows sort after all of those. */
#define IS_DISCARDED "name >= 'x'"
#define DISCARD "UPDATE profiles SET name = 'x' || hex(randomblob(16)) "

static struct store_key add_stage(struct store *store, uint64_t stage)
{
    struct store_key key = {.owner = STORE_DETACHED};
    snprintf(key.name, sizeof key.name, "%" PRIu64, stage);
    sql_run(store,
            "INSERT INTO profiles (owner, name, pairs) VALUES (?, ?, 0) "
            "ON CONFLICT (owner, name) DO NOTHING",
            "k", &key);
    return key;
}

void store_stage_pairs(struct store *store, uint64_t stage, const struct store_pair *pairs,
                       size_t count)
{
    struct store_key key = add_stage(store, stage);
    store_save_pairs(store, &key, pairs, count);
}

void store_discard_stage(struct store *store, uint64_t stage)
{
    sql_run(store, DISCARD "WHERE owner = ? AND name = ?", "ii", STORE_DETACHED, stage);
}

void store_discard_all_stages(struct store *store)
{
    sql_run(store, DISCARD "WHERE owner = ? AND NOT " IS_DISCARDED, "i", STORE_DETACHED);
}

void store_replace_pairs(struct store *store, const struct store_key *key, uint64_t stage)
{
    int64_t old_id = sql_run(store, "SELECT " PROFILE_ID, "k", key);
    if (old_id == 0)
        return;
    struct store_key hidden = add_stage(store, stage);
    int64_t new_id = sql_run(store, "SELECT " PROFILE_ID, "k", &hidden);
    /* In two steps, since no two rows may have one id at any time. */
    sql_run(store, "UPDATE profiles SET id = -id WHERE id IN (?, ?)", "ii", old_id, new_id);
    sql_run(store, "UPDATE profiles SET id = ? + id WHERE id < 0", "i", old_id + new_id);
    sql_run(store, "UPDATE jobs SET profile = ? WHERE profile = ?", "ii", new_id, old_id);
    store_discard_stage(store, stage);
}

bool store_sweep(struct store *store, size_t limit)
{
    enum { PAIRS_LIKE_A_ROW = 32 }; /* in the time that they take to delete */
    for (int64_t left = (int64_t)limit; left > 0;) {
        int64_t id = sql_run(store, "SELECT id FROM profiles WHERE owner = ? AND " IS_DISCARDED,
                             "i", STORE_DETACHED);
        if (id == 0)
            return false;
        int64_t last = sql_run(store, "SELECT max(position) FROM pairs WHERE profile = ?", "i", id);
        if (last < left)
            sql_run(store, "DELETE FROM profiles WHERE id = ?", "i", id);
        else
            sql_run(store, "DELETE FROM pairs WHERE profile = ? AND position > ?", "ii", id,
                    last - left);
        left -= last + PAIRS_LIKE_A_ROW;
    }
    return true;
}
