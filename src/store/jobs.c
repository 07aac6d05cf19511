/* Reads and writes the history of finished jobs. */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "store/internal.h"

#define JOB_VALUES                                                                                 \
    "label, ranks, vanished, estimated, started, ended, steps, remaps, step_time, "                \
    "imbalance_time, remap_time, rule, weighted_remaps, residual_time, imbalance_before, "         \
    "imbalance_after, setting, costs, unexplained_time"
#define JOB_COLUMNS "jobs.id, jobs.owner, name, " JOB_VALUES
#define FROM_JOBS " FROM jobs CROSS JOIN profiles ON profiles.id = profile "
#define NEWEST_BELOW "jobs.id < ?3 ORDER BY jobs.id DESC LIMIT ?4"

void store_drop_job(struct finished_job **jobs)
{
    struct finished_job *job = *jobs;
    DL_DELETE(*jobs, job);
    free(job->stored.points);
    free(job);
}

/* Converts between the host's byte order and the file's, in either direction. */
static void copy_points(void *to, const void *from, size_t count)
{
    for (size_t at = 0; at < count * sizeof(struct store_point); at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)from + at, sizeof word);
        word = htole32(word);
        memcpy((char *)to + at, &word, sizeof word);
    }
}

static void read_job(struct columns *row, struct store_job *job)
{
    *job = (struct store_job){.id = column_integer(row)};
    column_key(row, &job->profile);
    snprintf(job->label, sizeof job->label, "%s", column_text(row));
    job->ranks = (uint32_t)column_integer(row);
    job->vanished = column_integer(row);
    job->summary.estimated = column_integer(row);
    job->started = column_real(row);
    job->ended = column_real(row);
    job->summary.steps = (uint64_t)column_integer(row);
    job->summary.remaps = (uint64_t)column_integer(row);
    job->summary.step_time = column_real(row);
    job->summary.imbalance_time = column_real(row);
    job->summary.remap_time = column_real(row);
    snprintf(job->rule, sizeof job->rule, "%s", column_text(row));
    job->basic_summary = sqlite3_column_type(row->statement, row->next) == SQLITE_NULL;
    job->summary.weighted_remaps = (uint64_t)column_integer(row);
    job->summary.residual_time = column_real(row);
    job->summary.imbalance_before = column_real(row);
    job->summary.imbalance_after = column_real(row);
    snprintf(job->setting, sizeof job->setting, "%s", column_text(row));
    snprintf(job->costs, sizeof job->costs, "%s", column_text(row));
    job->summary.unexplained_time = column_real(row);
}

static void read_series(struct columns *row, struct store_job *job, struct store_point *points)
{
    job->stride = (uint64_t)column_integer(row);
    const void *blob = sqlite3_column_blob(row->statement, row->next);
    size_t count = (size_t)sqlite3_column_bytes(row->statement, row->next) / sizeof *points;
    job->point_count = count < STORE_SERIES_POINTS ? count : STORE_SERIES_POINTS;
    job->points = points;
    copy_points(points, blob, job->point_count);
}

bool store_find_job(struct store *store, int64_t id, struct store_job *job)
{
    static const char sql[] =
        "SELECT " JOB_COLUMNS ", stride, series" FROM_JOBS "WHERE jobs.id = ?";
    struct columns row = {.statement = sql_query(store, sql, "i", id)};
    bool found = sql_step(store, row.statement);
    if (found) {
        struct store_point *points = job->points;
        read_job(&row, job);
        read_series(&row, job, points);
    }
    sqlite3_reset(row.statement);
    return found;
}

/* A query for each filter, so that each can use its index. */
static const char *list_query(const struct store_key *filter)
{
#define SELECT_JOBS "SELECT " JOB_COLUMNS FROM_JOBS "WHERE "
    if (filter->owner == STORE_ANYONE && !filter->name[0])
        return SELECT_JOBS NEWEST_BELOW;
    if (filter->owner == STORE_ANYONE)
        return SELECT_JOBS "profile IN (SELECT id FROM profiles WHERE name = ?2) AND " NEWEST_BELOW;
    if (!filter->name[0])
        return SELECT_JOBS "jobs.owner = ?1 AND " NEWEST_BELOW;
    return SELECT_JOBS "profile = " PROFILE_ID " AND " NEWEST_BELOW;
}

size_t store_list_jobs(struct store *store, const struct store_key *filter, int64_t below,
                       struct store_job *jobs, size_t limit)
{
    sqlite3_stmt *query =
        sql_query(store, list_query(filter), "kii", filter, below, (int64_t)limit);
    size_t count = 0;
    while (sql_step(store, query))
        read_job(&(struct columns){.statement = query}, &jobs[count++]);
    return count;
}

void store_save_job(struct store *store, const struct store_job *job)
{
    enum { FIRST_DETAIL = 16, LAST_DETAIL = 19, SERIES_PARAMETER = 24 };
    const struct advisor_summary *sum = &job->summary;
    sqlite3_stmt *insert = sql_query(
        store,
        "REPLACE INTO jobs (profile, owner, id, " JOB_VALUES ", stride, series) "
        "VALUES (" PROFILE_ID ", ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?, ?, ?)",
        "kisiiiddiidddsidddssdi", &job->profile, job->id, job->label, (int64_t)job->ranks,
        (int64_t)job->vanished, (int64_t)sum->estimated, job->started, job->ended, sum->steps,
        sum->remaps, sum->step_time, sum->imbalance_time, sum->remap_time, job->rule,
        sum->weighted_remaps, sum->residual_time, sum->imbalance_before, sum->imbalance_after,
        job->setting, job->costs, sum->unexplained_time, job->stride);
    if (!insert)
        return;
    if (job->id > store->last_job)
        store->last_job = job->id;
    for (int i = FIRST_DETAIL; job->basic_summary && i <= LAST_DETAIL; i++)
        sqlite3_bind_null(insert, i);
    struct store_point series[STORE_SERIES_POINTS];
    copy_points(series, job->points, job->point_count);
    sqlite3_bind_blob(insert, SERIES_PARAMETER, series, (int)(job->point_count * sizeof *series),
                      SQLITE_STATIC);
    sql_integer(store, insert);
}

void store_trim_jobs(struct store *store, const struct store_key *key)
{
#define ALL_BUT_THE_LATEST                                                                         \
    "id IN (SELECT id FROM jobs WHERE profile = " PROFILE_ID                                       \
    " ORDER BY ended DESC, id DESC LIMIT -1 OFFSET ?3)"
    sql_run(store, "DELETE FROM jobs WHERE " ALL_BUT_THE_LATEST, "ki", key,
            (int64_t)STORE_JOBS_KEPT);
    sql_run(store,
            "UPDATE jobs SET stride = 0, series = NULL WHERE stride > 0 AND " ALL_BUT_THE_LATEST,
            "ki", key, (int64_t)STORE_SERIES_KEPT);
}

void store_trim_history(struct store *store, int64_t owner, uint64_t max_pairs)
{
    enum { BYTES_A_PAIR = 80 };
    static const char oldest_if_over[] =
        "SELECT (SELECT min(id) FROM jobs WHERE owner = ?1) FROM usage "
        "WHERE owner = ?1 AND history > ?2 * (?3 - pairs)";
    for (int64_t id;
         (id = sql_run(store, oldest_if_over, "iii", owner, (int64_t)BYTES_A_PAIR, max_pairs));)
        sql_run(store, "DELETE FROM jobs WHERE id = ?", "i", id);
}
