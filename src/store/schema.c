/* The format of the database. A change needs a new STORE_FORMAT and a way up from this one. */
#include "store/internal.h"

#define QUOTE(text) #text
#define NUMBER(macro) QUOTE(macro)

/* clang-format off */
const char store_schema[] =
    "PRAGMA application_id = " NUMBER(STORE_APPLICATION_ID) ";\n"
    "PRAGMA user_version = " NUMBER(STORE_FORMAT) ";\n"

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

    /* The private databases that qremapctl run has folded into this one. */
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
/* clang-format on */
