/* The formats of the database. Each is a step up from the one before, and a new file takes all. */
#include "store/internal.h"

#define QUOTE(text) #text
#define NUMBER(macro) QUOTE(macro)

/* clang-format off */
static const char format_1[] =
    "PRAGMA application_id = " NUMBER(STORE_APPLICATION_ID) ";\n"

    "CREATE TABLE profiles (\n"
    "  id INTEGER PRIMARY KEY, owner INTEGER NOT NULL, name TEXT NOT NULL, encoding INTEGER,\n"
    "  actions INTEGER, discount REAL, step_scale REAL, step_offset REAL, step_power REAL,\n"
    "  bound_initial REAL, bound_growth REAL, reset_value REAL,\n"
    "  updates INTEGER, sigma INTEGER, epoch INTEGER, saved_epoch INTEGER,\n"
    "  memory TEXT, pairs INTEGER, runs INTEGER, created REAL, used REAL, revision INTEGER,\n"
    "  UNIQUE (owner, name));\n"

    /* Keyed by order of arrival: new pairs append, and cursors survive a restart. */
    "CREATE TABLE pairs (\n"
    "  profile INTEGER, position INTEGER, state INTEGER, action INTEGER, visits INTEGER,\n"
    "  epoch INTEGER, q REAL, deviation REAL, jitter REAL, start_weight REAL, reach REAL,\n"
    "  saved_epoch INTEGER, saved_q REAL, saved_deviation REAL, saved_jitter REAL,\n"
    "  saved_start_weight REAL, saved_reach REAL, PRIMARY KEY (profile, position)) WITHOUT ROWID;\n"

    /* A series is three little-endian floats a point: time, imbalance and remaps. */
    "CREATE TABLE jobs (\n"
    "  id INTEGER PRIMARY KEY, profile INTEGER, owner INTEGER, label TEXT, ranks INTEGER,\n"
    "  vanished INTEGER, estimated INTEGER, started REAL, ended REAL,\n"
    "  steps INTEGER, remaps INTEGER, step_time REAL, imbalance_time REAL, remap_time REAL,\n"
    "  stride INTEGER, series BLOB);\n"
    "CREATE INDEX jobs_by_profile ON jobs (profile);\n"
    "CREATE INDEX jobs_by_owner ON jobs (owner);\n"

    /* The private daemons whose logs have been merged into this database. */
    "CREATE TABLE merged_runs (name TEXT PRIMARY KEY) WITHOUT ROWID;\n"

    /* Totals by user, so that start-up reads no profile. */
    "CREATE TABLE usage (owner INTEGER PRIMARY KEY, profiles INTEGER, pairs INTEGER);\n"
    "CREATE TRIGGER profile_added AFTER INSERT ON profiles BEGIN\n"
    "  INSERT INTO usage VALUES (new.owner, 1, new.pairs) ON CONFLICT (owner)\n"
    "  DO UPDATE SET profiles = profiles + 1, pairs = pairs + new.pairs;\n"
    "END;\n"
    "CREATE TRIGGER profile_resized AFTER UPDATE ON profiles WHEN new.pairs != old.pairs BEGIN\n"
    "  UPDATE usage SET pairs = pairs + new.pairs - old.pairs WHERE owner = new.owner;\n"
    "END;\n"
    "CREATE TRIGGER profile_deleted AFTER DELETE ON profiles BEGIN\n"
    "  UPDATE usage SET profiles = profiles - 1, pairs = pairs - old.pairs\n"
    "  WHERE owner = old.owner;\n"
    "  DELETE FROM pairs WHERE profile = old.id;\n"
    "  DELETE FROM jobs WHERE profile = old.id;\n"
    "END;\n";

static const char format_2[] =
    "ALTER TABLE jobs ADD COLUMN rule TEXT DEFAULT 'qremap';\n"

    /* NULL in a job of format 1. */
    "ALTER TABLE jobs ADD COLUMN weighted_remaps INTEGER;\n"
    "ALTER TABLE jobs ADD COLUMN residual_time REAL;\n"
    "ALTER TABLE jobs ADD COLUMN imbalance_before REAL;\n"
    "ALTER TABLE jobs ADD COLUMN imbalance_after REAL;\n"

    /* One row: the highest number that a job has had. */
    "CREATE TABLE counters (last_job INTEGER);\n"
    "INSERT INTO counters SELECT ifnull(max(id), 0) FROM jobs;\n"

    /* How many batches of a daemon's log are in, and which merge saw that daemon last. */
    "ALTER TABLE merged_runs ADD COLUMN batches INTEGER DEFAULT 1;\n"
    "ALTER TABLE merged_runs ADD COLUMN merge INTEGER DEFAULT 0;\n"

    /* The batch that last reset, replaced or deleted a profile. It outlives the profile. */
    "CREATE TABLE generations (\n"
    "  owner INTEGER, name TEXT, generation TEXT, PRIMARY KEY (owner, name)) WITHOUT ROWID;\n";

#define JOB_BYTES(job) "(256 + ifnull(length(" job ".series), 0) + "                               \
    "length(CAST(" job ".label || " job ".setting || " job ".costs AS BLOB)))"

static const char format_3[] =
    "ALTER TABLE jobs ADD COLUMN setting TEXT DEFAULT '';\n"
    "ALTER TABLE jobs ADD COLUMN costs TEXT DEFAULT '';\n"
    "ALTER TABLE jobs ADD COLUMN unexplained_time REAL DEFAULT 0;\n"

    /* The bytes that each user's jobs take. */
    "ALTER TABLE usage ADD COLUMN history INTEGER DEFAULT 0;\n"
    "UPDATE usage SET history =\n"
    "  (SELECT ifnull(sum(" JOB_BYTES("jobs") "), 0) FROM jobs WHERE owner = usage.owner);\n"
    "DROP TRIGGER profile_added;\n"
    "CREATE TRIGGER profile_added AFTER INSERT ON profiles BEGIN\n"
    "  INSERT INTO usage VALUES (new.owner, 1, new.pairs, 0) ON CONFLICT (owner)\n"
    "  DO UPDATE SET profiles = profiles + 1, pairs = pairs + new.pairs;\n"
    "END;\n"
    "CREATE TRIGGER job_added AFTER INSERT ON jobs BEGIN\n"
    "  UPDATE usage SET history = history + " JOB_BYTES("new") " WHERE owner = new.owner;\n"
    "END;\n"
    "CREATE TRIGGER job_trimmed AFTER UPDATE OF series ON jobs BEGIN\n"
    "  UPDATE usage SET history = history + " JOB_BYTES("new") " - " JOB_BYTES("old") "\n"
    "  WHERE owner = new.owner;\n"
    "END;\n"
    "CREATE TRIGGER job_deleted AFTER DELETE ON jobs BEGIN\n"
    "  UPDATE usage SET history = history - " JOB_BYTES("old") " WHERE owner = old.owner;\n"
    "END;\n";
/* clang-format on */

static const char *const steps[STORE_FORMAT] = {format_1, format_2, format_3};

_Static_assert(ADVISOR_ENCODING <= 3, "a new encoding needs a new step, even an empty one");

static void take_steps(struct store *store, int64_t from, int64_t to)
{
    for (int64_t format = from; format < to; format++)
        sql_script(store, steps[format]);
}

/* Reading a profile upgrades it, so it only has to be written back. */
static void upgrade_profiles(struct store *store)
{
    static const char is_outdated[] =
        "SELECT encoding > 0 AND encoding < ?3 FROM profiles WHERE id = " PROFILE_ID;
    for (struct store_profile profile = {0}; store_next_profile(store, &profile);) {
        if (!sql_query(store, is_outdated, "ki", &profile.key, (int64_t)ADVISOR_ENCODING))
            store_fail(store, STORE_REFUSED, "it is corrupt (a profile has an impossible name)");
        if (sql_finish(store)) {
            store_clear_pairs(store, &profile.key);
            store_save_profile(store, &profile);
        }
    }
}

void schema_upgrade(struct store *store, int64_t format)
{
    if (store->failure || format == STORE_FORMAT)
        return;
    store_begin_write(store);
    take_steps(store, format, STORE_FORMAT);
    upgrade_profiles(store);
    sql_script(store, "PRAGMA user_version = " NUMBER(STORE_FORMAT));
    store_end(store);
}

/* The text of a CREATE statement depends on the SQLite that altered it, so names are compared. */
static void check_tables(struct store *store, int64_t format)
{
#define FROM_COLUMNS " FROM sqlite_master AS item LEFT JOIN pragma_table_info(item.name) AS field"
#define COLUMN_NAME "item.name || '.' || ifnull(field.name, '')"
    static const char count_missing[] =
        "SELECT count(*)" FROM_COLUMNS " WHERE NOT instr(?, " COLUMN_NAME " || ' ')";
    struct store model = {0};
    store_connect(&model, ":memory:", NULL);
    take_steps(&model, 0, format);
    sql_query(store, "SELECT group_concat(" COLUMN_NAME ", ' ') || ' '" FROM_COLUMNS, "");
    if (sql_run(&model, count_missing, "s", sql_text(store, 0)))
        store_fail(store, STORE_REFUSED,
                   "it is corrupt (its tables are not those of its format version)");
    store_close(&model);
    if (model.failure)
        store_fail(store, STORE_FAILED, "%s", model.error);
}

int64_t schema_check(struct store *store)
{
    long long format = sql_run(store, "PRAGMA user_version", "");
    if (format > STORE_FORMAT)
        store_fail(store, STORE_REFUSED,
                   "it has format version %lld, newer than the %d that this qremap reads", format,
                   STORE_FORMAT);
    else if (format < 1)
        store_fail(store, STORE_REFUSED, "it has the unknown format version %lld", format);
    else
        check_tables(store, format);
    return format;
}
