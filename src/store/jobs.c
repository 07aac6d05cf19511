/* Reads and writes the history of finished jobs. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "store/internal.h"

/* The columns are in the order of the fields. From `label` on, that is the order in the logs. */
#define JOB_VALUES                                                                                 \
    "label, rule, ranks, vanished, estimated, id, started, ended, stride, steps, remaps, "         \
    "weighted_remaps, step_time, imbalance_time, residual_time, remap_time, imbalance_before, "    \
    "imbalance_after, setting, costs, unexplained_time"
#define JOB_COLUMNS "owner, name, weighted_remaps IS NULL, " JOB_VALUES
#define FROM_JOBS                                                                                  \
    " FROM jobs CROSS JOIN (SELECT id AS profile, name FROM profiles) USING (profile) "
#define JOB(member) FIELD(store_job, member)
const struct field job_fields[] = {
    {JOB(profile.owner)},
    {JOB(profile.name)},
    {JOB(basic_summary)},
    {JOB(label)},
    {JOB(rule)},
    {JOB(ranks)},
    {JOB(vanished)},
    {JOB(summary.estimated)},
    {JOB(id)},
    {JOB(started)},
    {JOB(ended)},
    {JOB(stride)},
    {JOB(summary.steps)},
    {JOB(summary.remaps)},
    {JOB(summary.weighted_remaps)},
    {JOB(summary.step_time)},
    {JOB(summary.imbalance_time)},
    {JOB(summary.residual_time)},
    {JOB(summary.remap_time)},
    {JOB(summary.imbalance_before)},
    {JOB(summary.imbalance_after)},
    {JOB(setting)},
    {JOB(costs)},
    {JOB(summary.unexplained_time)},
    {0},
};

void store_drop_job(struct store_job **jobs)
{
    struct store_job *job = *jobs;
    DL_DELETE(*jobs, job);
    free(job);
}

/* Converts between the host's byte order and the file's, in either direction. */
static void copy_words(void *to, const void *from, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)from + at, sizeof word);
        word = htole32(word);
        memcpy((char *)to + at, &word, sizeof word);
    }
}

bool store_find_job(struct store *store, int64_t id, struct store_job *job)
{
    if (!sql_query(store, "SELECT " JOB_COLUMNS ", series" FROM_JOBS "WHERE id = ?", "i", id))
        return false;
    int next = sql_read(store, job_fields, job);
    const void *series = sqlite3_column_blob(store->row, next);
    size_t count = (size_t)sqlite3_column_bytes(store->row, next) / sizeof *job->points;
    job->point_count = count < STORE_SERIES_POINTS ? count : STORE_SERIES_POINTS;
    copy_words(job->points, series, job->point_count * sizeof *job->points);
    return true;
}

/* A query for each filter, so that each can use its index. */
static const char *list_query(const struct store_key *filter)
{
#define SELECT_JOBS "SELECT " JOB_COLUMNS FROM_JOBS "WHERE "
#define NEWEST_BELOW "id < ?3 ORDER BY id DESC LIMIT ?4"
    if (filter->owner == STORE_ANYONE && !filter->name[0])
        return SELECT_JOBS NEWEST_BELOW;
    if (filter->owner == STORE_ANYONE)
        return SELECT_JOBS "profile IN (SELECT id FROM profiles WHERE name = ?2) AND " NEWEST_BELOW;
    if (!filter->name[0])
        return SELECT_JOBS "owner = ?1 AND " NEWEST_BELOW;
    return SELECT_JOBS "profile = " PROFILE_ID " AND " NEWEST_BELOW;
}

size_t store_list_jobs(struct store *store, const struct store_key *filter, int64_t below,
                       struct store_job *jobs, size_t limit)
{
    size_t count = 0;
    sql_query(store, list_query(filter), "kii", filter, below, (int64_t)limit);
    for (; store->row; sql_next(store))
        sql_read(store, job_fields, &jobs[count++]);
    return count;
}

void store_save_job(struct store *store, const struct store_job *job)
{
    struct store_point series[STORE_SERIES_POINTS];
    size_t bytes = job->point_count * sizeof *series;
    copy_words(series, job->points, bytes);
    sql_run(store,
            "REPLACE INTO jobs (profile, owner, " JOB_VALUES ", series) VALUES (" PROFILE_ID
            ", ?1, ?4, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            "fb", job_fields, job, series, bytes);
    if (job->basic_summary)
        sql_run(store,
                "UPDATE jobs SET weighted_remaps = NULL, residual_time = NULL, "
                "imbalance_before = NULL, imbalance_after = NULL WHERE id = ?",
                "i", job->id);
    if (job->id > store->last_job)
        store->last_job = job->id;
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
