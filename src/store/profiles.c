/* Reads and writes profiles and their pairs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "store/internal.h"

#define PROFILE_VALUES                                                                             \
    "encoding, actions, discount, step_scale, step_offset, step_power, bound_initial, "            \
    "bound_growth, reset_value, updates, sigma, epoch, saved_epoch, memory, pairs, runs, "         \
    "created, used"
#define SELECT_PROFILES "SELECT owner, name, " PROFILE_VALUES " FROM profiles "

/* In the order of qlearn_record_fields. */
#define PAIR_VALUES                                                                                \
    "state, action, visits, epoch, q, deviation, jitter, start_weight, reach, saved_epoch, "       \
    "saved_q, "                                                                                    \
    "saved_deviation, saved_jitter, saved_start_weight, saved_reach"
_Static_assert(QLEARN_RECORD_FIELDS == 15, "the table of pairs must match the learner's records");

bool store_profile_known(const struct store_profile *profile)
{
    return profile->encoding == STORE_CUSTOM || profile->encoding == ADVISOR_ENCODING;
}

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
    *fault = store_profile_known(profile)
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

static void read_params(struct columns *row, struct qlearn_params *params)
{
    params->actions = (uint32_t)column_integer(row);
    params->discount = column_real(row);
    params->step_size.scale = column_real(row);
    params->step_size.offset = column_real(row);
    params->step_size.power = column_real(row);
    params->bound.initial = column_real(row);
    params->bound.growth = column_real(row);
    params->reset_value = column_real(row);
}

static void read_profile(sqlite3_stmt *statement, struct store_profile *profile)
{
    struct columns row = {.statement = statement};
    *profile = (struct store_profile){0};
    column_key(&row, &profile->key);
    profile->encoding = (uint32_t)column_integer(&row);
    read_params(&row, &profile->params);
    profile->header.updates = (uint64_t)column_integer(&row);
    profile->header.sigma = (uint64_t)column_integer(&row);
    profile->header.epoch = (uint64_t)column_integer(&row);
    profile->header.saved_epoch = (uint64_t)column_integer(&row);
    json_t *memory = json_loads(column_text(&row), 0, NULL);
    profile->pairs = (uint64_t)column_integer(&row);
    profile->runs = (uint64_t)column_integer(&row);
    profile->created = column_real(&row);
    profile->used = column_real(&row);
    store_upgrade_profile(profile, memory);
    json_decref(memory);
}

bool store_find_profile(struct store *store, const struct store_key *key,
                        struct store_profile *profile)
{
    sqlite3_stmt *query =
        sql_query(store, SELECT_PROFILES "WHERE owner = ? AND name = ?", "k", key);
    bool found = sql_step(store, query);
    if (found)
        read_profile(query, profile);
    sqlite3_reset(query);
    return found;
}

size_t store_list_profiles(struct store *store, int64_t owner, const struct store_key *after,
                           struct store_profile *profiles, size_t limit)
{
    const struct store_key first = {.owner = owner};
    if (after->owner < owner)
        after = &first;
    sqlite3_stmt *query =
        sql_query(store,
                  SELECT_PROFILES "WHERE (owner, name) > (?, ?) AND owner <= ? "
                                  "ORDER BY owner, name LIMIT ?",
                  "kii", after, owner == STORE_ANYONE ? INT64_MAX : owner, (int64_t)limit);
    size_t count = 0;
    while (sql_step(store, query))
        read_profile(query, &profiles[count++]);
    return count;
}

void store_list_usage(struct store *store, store_usage_fn *visit, void *context)
{
    sqlite3_stmt *query = sql_query(store, "SELECT owner, profiles, pairs FROM usage", "");
    while (sql_step(store, query))
        visit(context, sqlite3_column_int64(query, 0), (uint64_t)sqlite3_column_int64(query, 1),
              (uint64_t)sqlite3_column_int64(query, 2));
}

static void read_record(struct columns *row, struct qlearn_record *record)
{
    for (size_t i = 0; i < QLEARN_RECORD_FIELDS; i++) {
        void *member = (char *)record + qlearn_record_fields[i].offset;
        if (qlearn_record_fields[i].is_real)
            *(double *)member = column_real(row);
        else
            *(uint64_t *)member = (uint64_t)column_integer(row);
    }
}

json_t *store_read_memory(struct store *store, const struct store_key *key)
{
    struct columns row = {
        .statement =
            sql_query(store, "SELECT memory FROM profiles WHERE id = " PROFILE_ID, "k", key)};
    json_t *memory = sql_step(store, row.statement) ? json_loads(column_text(&row), 0, NULL) : NULL;
    sqlite3_reset(row.statement);
    return memory ? memory : json_object();
}

static sqlite3_stmt *query_pairs(struct store *store, const struct store_key *key, size_t first)
{
    return sql_query(store,
                     "SELECT position, " PAIR_VALUES " FROM pairs "
                     "WHERE profile = " PROFILE_ID " AND position >= ?3 ORDER BY position",
                     "ki", key, (int64_t)first);
}

static bool next_pair(struct store *store, sqlite3_stmt *query, struct store_pair *pair)
{
    if (!sql_step(store, query))
        return false;
    struct columns row = {.statement = query};
    pair->position = (size_t)column_integer(&row);
    read_record(&row, &pair->record);
    return true;
}

size_t store_read_pairs(struct store *store, const struct store_key *key, size_t first,
                        struct store_pair *pairs, size_t limit)
{
    sqlite3_stmt *query = query_pairs(store, key, first);
    size_t count = 0;
    while (count < limit && next_pair(store, query, &pairs[count]))
        count++;
    sqlite3_reset(query);
    return count;
}

struct store_pair *store_copy_pairs(struct store *store, const struct store_profile *profile)
{
    struct store_pair *pairs = calloc(profile->pairs + 1, sizeof *pairs);
    if (pairs)
        store_read_pairs(store, &profile->key, 0, pairs, profile->pairs);
    return pairs;
}

struct qlearn *store_load_table(struct store *store, const struct store_profile *profile,
                                struct qlearn_fault *fault)
{
    static const struct qlearn_fault missing = {"pairs", "are missing"};
    struct qlearn *table = store_profile_table(profile, fault);
    if (!table)
        return NULL;
    sqlite3_stmt *query = query_pairs(store, &profile->key, 0);
    for (struct store_pair pair; !fault->reason && next_pair(store, query, &pair);)
        *fault = pair.position == qlearn_pair_count(table) ? qlearn_load_record(table, &pair.record)
                                                           : missing;
    sqlite3_reset(query);
    if (!store->failure && !fault->reason && qlearn_pair_count(table) != profile->pairs)
        *fault = missing;
    if (!store->failure && !fault->reason)
        return table;
    qlearn_destroy(table);
    return NULL;
}

void store_save_profile(struct store *store, const struct store_profile *profile)
{
#define BOUND_VALUES                                                                               \
    "?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20"
    static const char sql[] = "INSERT INTO profiles (owner, name, " PROFILE_VALUES ") "
                              "VALUES (?1, ?2, " BOUND_VALUES ") ON CONFLICT (owner, name) "
                              "DO UPDATE SET (" PROFILE_VALUES ") = (" BOUND_VALUES ")";
    json_t *object = store_memory_to_json(profile);
    char *memory = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    if (!memory)
        store_fail(store, SQLITE_NOMEM, "out of memory");
    const struct qlearn_params *params = &profile->params;
    const struct qlearn_header *header = &profile->header;
    sql_run(store, sql, "kiidddddddiiiisiidd", &profile->key, (int64_t)profile->encoding,
            (int64_t)params->actions, params->discount, params->step_size.scale,
            params->step_size.offset, params->step_size.power, params->bound.initial,
            params->bound.growth, params->reset_value, header->updates, header->sigma,
            header->epoch, header->saved_epoch, memory, profile->pairs, profile->runs,
            profile->created, profile->used);
    free(memory);
}

static void bind_record(sqlite3_stmt *statement, int first, const struct qlearn_record *record)
{
    for (int i = 0; i < QLEARN_RECORD_FIELDS; i++) {
        const void *member = (const char *)record + qlearn_record_fields[i].offset;
        if (qlearn_record_fields[i].is_real)
            sqlite3_bind_double(statement, first + i, *(const double *)member);
        else
            sqlite3_bind_int64(statement, first + i, *(const int64_t *)member);
    }
}

void store_save_pairs(struct store *store, const struct store_key *key,
                      const struct store_pair *pairs, size_t count)
{
    if (count == 0)
        return;
    int64_t id = sql_run(store, "SELECT " PROFILE_ID, "k", key);
    sqlite3_stmt *insert = sql_query(store,
                                     "REPLACE INTO pairs (profile, position, " PAIR_VALUES ") "
                                     "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                     "i", id);
    for (size_t i = 0; i < count && !store->failure; i++) {
        sqlite3_bind_int64(insert, 2, (int64_t)pairs[i].position);
        bind_record(insert, 3, &pairs[i].record);
        sql_integer(store, insert);
    }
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
