/* Reads and writes profiles and their pairs. */
#include <stdlib.h>

#include "store/internal.h"

/* The columns are in the order of the fields, and that is the order in the logs. */
#define PROFILE_VALUES                                                                             \
    "discount, step_scale, step_offset, step_power, bound_initial, bound_growth, reset_value, "    \
    "pairs, runs, created, used, updates, sigma, epoch, saved_epoch, memory"
#define PROFILE_COLUMNS "name, encoding, actions, owner, " PROFILE_VALUES
#define SELECT_PROFILES "SELECT " PROFILE_COLUMNS " FROM profiles "
#define PROFILE(member) FIELD(store_profile, member)
const struct field profile_fields[] = {
    {PROFILE(key.name)},
    {PROFILE(encoding)},
    {PROFILE(params.actions)},
    {PROFILE(key.owner)},
    {PROFILE(params.discount)},
    {PROFILE(params.step_size.scale)},
    {PROFILE(params.step_size.offset)},
    {PROFILE(params.step_size.power)},
    {PROFILE(params.bound.initial)},
    {PROFILE(params.bound.growth)},
    {PROFILE(params.reset_value)},
    {PROFILE(pairs)},
    {PROFILE(runs)},
    {PROFILE(created)},
    {PROFILE(used)},
    {PROFILE(header.updates)},
    {PROFILE(header.sigma)},
    {PROFILE(header.epoch)},
    {PROFILE(header.saved_epoch)},
    {0},
};

#define PAIR_COLUMNS                                                                               \
    "position, state, action, visits, epoch, q, deviation, jitter, start_weight, reach, "          \
    "saved_epoch, saved_q, saved_deviation, saved_jitter, saved_start_weight, saved_reach"
#define SELECT_PAIRS                                                                               \
    "SELECT " PAIR_COLUMNS " FROM pairs WHERE profile = " PROFILE_ID                               \
    " AND position >= ?3 ORDER BY position"
#define RECORD(member) FIELD(store_pair, record.member)
const struct field pair_fields[] = {
    {FIELD(store_pair, position)},
    {RECORD(state)},
    {RECORD(action)},
    {RECORD(visits)},
    {RECORD(latest.epoch)},
    {RECORD(latest.estimate.q)},
    {RECORD(latest.estimate.deviation)},
    {RECORD(latest.estimate.jitter)},
    {RECORD(latest.estimate.start_weight)},
    {RECORD(latest.estimate.distance)},
    {RECORD(saved.epoch)},
    {RECORD(saved.estimate.q)},
    {RECORD(saved.estimate.deviation)},
    {RECORD(saved.estimate.jitter)},
    {RECORD(saved.estimate.start_weight)},
    {RECORD(saved.estimate.distance)},
    {0},
};

void store_profile_describe(struct store_profile *profile, const struct qlearn *table)
{
    profile->params = *qlearn_params(table);
    profile->header = qlearn_header(table);
    profile->pairs = qlearn_pair_count(table);
}

struct qlearn *store_profile_table(const struct store_profile *profile, struct qlearn_fault *fault)
{
    const struct qlearn_params *params =
        profile->encoding == ADVISOR_ENCODING ? &advisor_params : &profile->params;
    *fault = profile->encoding == STORE_CUSTOM || profile->encoding == ADVISOR_ENCODING
                 ? qlearn_check_params(params)
                 : (struct qlearn_fault){"encoding", "is unknown to this version of qremap"};
    if (fault->reason)
        return NULL;
    struct qlearn *table = qlearn_create(params);
    *fault = table ? qlearn_load_header(table, &profile->header)
                   : (struct qlearn_fault){"table", "does not fit in memory"};
    if (!fault->reason)
        return table;
    qlearn_destroy(table);
    return NULL;
}

bool store_take_changed(struct qlearn *table, struct pair_list *changed)
{
    *changed =
        (struct pair_list){calloc(qlearn_changed_count(table) + 1, sizeof *changed->items), 0};
    for (size_t index; changed->items && qlearn_take_changed(table, &index);)
        changed->items[changed->count++] =
            (struct store_pair){index, qlearn_record_at(table, index)};
    return changed->items;
}

json_t *store_memory_to_json(const struct store_profile *profile)
{
    json_t *object = json_object();
    if (profile->encoding == ADVISOR_ENCODING)
        for (size_t i = 0; i < ADVISOR_MEMORY; i++)
            json_object_set_new(object, advisor_memory_name(i), json_real(profile->memory[i]));
    return object;
}

char *store_dump_memory(const struct store_profile *profile)
{
    json_auto_t *memory = store_memory_to_json(profile);
    return json_dumps(memory, JSON_COMPACT);
}

static double look_up_number(const void *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

bool store_upgrade_profile(struct store_profile *profile, const json_t *memory)
{
    if (profile->encoding == STORE_CUSTOM || profile->encoding > ADVISOR_ENCODING)
        return false;
    advisor_load_memory(profile->memory, profile->encoding, look_up_number, memory);
    if (profile->encoding == ADVISOR_ENCODING)
        return false;
    profile->encoding = ADVISOR_ENCODING;
    profile->params = advisor_params;
    profile->header.epoch = profile->header.saved_epoch = profile->header.sigma + 1;
    profile->pairs = 0;
    return true;
}

static void read_profile(struct store *store, struct store_profile *profile)
{
    *profile = (struct store_profile){0};
    int next = sql_read(store, profile_fields, profile);
    json_auto_t *memory = json_loads(sql_text(store, next), 0, NULL);
    store_upgrade_profile(profile, memory);
}

bool store_find_profile(struct store *store, const struct store_key *key,
                        struct store_profile *profile)
{
    bool found = sql_query(store, SELECT_PROFILES "WHERE owner = ? AND name = ?", "k", key);
    if (found)
        read_profile(store, profile);
    return found;
}

size_t store_list_profiles(struct store *store, int64_t owner, const struct store_key *after,
                           struct store_profile *profiles, size_t limit)
{
    static const char sql[] =
        SELECT_PROFILES "WHERE (owner, name) > (?, ?) AND owner <= ? ORDER BY owner, name LIMIT ?";
    const struct store_key start =
        after->owner < owner ? (struct store_key){.owner = owner} : *after;
    int64_t last = owner == STORE_ANYONE ? INT64_MAX : owner;
    size_t count = 0;
    for (sql_query(store, sql, "kii", &start, last, (int64_t)limit); store->row; sql_next(store))
        read_profile(store, &profiles[count++]);
    return count;
}

void store_list_usage(struct store *store, store_usage_fn *visit, void *context)
{
    sql_query(store, "SELECT owner, profiles, pairs FROM usage", "");
    for (sqlite3_stmt *row; (row = store->row); sql_next(store))
        visit(context, sqlite3_column_int64(row, 0), (uint64_t)sqlite3_column_int64(row, 1),
              (uint64_t)sqlite3_column_int64(row, 2));
}

json_t *store_read_memory(struct store *store, const struct store_key *key)
{
    sql_query(store, "SELECT memory FROM profiles WHERE id = " PROFILE_ID, "k", key);
    json_t *memory = json_loads(sql_text(store, 0), 0, NULL);
    return memory ? memory : json_object();
}

size_t store_read_pairs(struct store *store, const struct store_key *key, size_t first,
                        struct store_pair *pairs, size_t limit)
{
    size_t count = 0;
    sql_query(store, SELECT_PAIRS, "ki", key, (int64_t)first);
    for (; store->row && count < limit; sql_next(store))
        sql_read(store, pair_fields, &pairs[count++]);
    return count;
}

struct store_pair *store_copy_pairs(struct store *store, const struct store_profile *profile)
{
    struct store_pair *pairs = calloc(profile->pairs + 1, sizeof *pairs);
    if (store_require(store, pairs))
        store_read_pairs(store, &profile->key, 0, pairs, profile->pairs);
    return pairs;
}

struct qlearn *store_load_table(struct store *store, const struct store_profile *profile,
                                struct qlearn_fault *fault)
{
    static const struct qlearn_fault missing = {"pairs", "are missing"};
    struct qlearn *table = store_profile_table(profile, fault);
    sql_query(store, SELECT_PAIRS, "ki", &profile->key, INT64_C(0));
    for (struct store_pair pair; store->row && !fault->reason; sql_next(store)) {
        sql_read(store, pair_fields, &pair);
        *fault = pair.position == qlearn_pair_count(table) ? qlearn_load_record(table, &pair.record)
                                                           : missing;
    }
    if (!store->failure && !fault->reason && qlearn_pair_count(table) != profile->pairs)
        *fault = missing;
    if (!store->failure && !fault->reason)
        return table;
    qlearn_destroy(table);
    return NULL;
}

void store_save_profile(struct store *store, const struct store_profile *profile)
{
#define BOUND_VALUES "?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20"
    static const char sql[] =
        "INSERT INTO profiles (" PROFILE_COLUMNS ") VALUES (?1, ?2, ?3, ?4, " BOUND_VALUES ") "
        "ON CONFLICT (owner, name) "
        "DO UPDATE SET (encoding, actions, " PROFILE_VALUES ") = (?2, ?3, " BOUND_VALUES ")";
    char *memory = store_dump_memory(profile);
    store_require(store, memory);
    sql_run(store, sql, "fs", profile_fields, profile, memory);
    free(memory);
}

void store_save_pairs(struct store *store, const struct store_key *key,
                      const struct store_pair *pairs, size_t count)
{
    static const char sql[] = "REPLACE INTO pairs (profile, " PAIR_COLUMNS ") "
                              "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    int64_t id = count > 0 ? sql_run(store, "SELECT " PROFILE_ID, "k", key) : 0;
    for (size_t i = 0; i < count; i++)
        sql_run(store, sql, "if", id, pair_fields, &pairs[i]);
}

static int compare_positions(const void *a, const void *b)
{
    size_t x = ((const struct store_pair *)a)->position,
           y = ((const struct store_pair *)b)->position;
    return (x > y) - (x < y);
}

/* In order, so that each page of the database is written once. */
void store_save_changed(struct store *store, const struct store_key *key, struct pair_list changed)
{
    if (changed.count > 1)
        qsort(changed.items, changed.count, sizeof *changed.items, compare_positions);
    store_save_pairs(store, key, changed.items, changed.count);
}

void store_clear_pairs(struct store *store, const struct store_key *key)
{
    sql_run(store, "DELETE FROM pairs WHERE profile = " PROFILE_ID, "k", key);
}

void store_delete_profile(struct store *store, const struct store_key *key)
{
    sql_run(store, "DELETE FROM profiles WHERE owner = ? AND name = ?", "k", key);
}
