/* The store of qremapctl's private daemon: it reads as the user's database, and writes to a log. */
#ifndef QREMAP_STORE_RUNS_PRIVATE_H
#define QREMAP_STORE_RUNS_PRIVATE_H

#include "store/store.h"

/*
 * Opens the database as it is now, with every run's changes so far, and changes no byte of it. The
 * store lives in a scratch file until it is closed, and the run is named after that file. If the
 * file exists already, the store starts empty and the database is not read.
 */
enum store_status store_open_private(const char *database, const char *scratch,
                                     struct store **result, char error[STORE_ERROR_SIZE]);

bool store_is_private(const struct store *store);

/* These two do nothing unless the store is private. What they are given lasts until store_end. */

/*
 * Call this before the writes to a profile, in each transaction. `replaced` means deleted, reset or
 * imported. Otherwise the trace has the updates since the last commit.
 */
void store_log_change(struct store *store, const struct store_key *key, bool replaced,
                      const struct qlearn_trace *trace);

/* A job of the profile that was named last. */
void store_log_job(struct store *store, const struct store_job *job);

/* These two are for any store. */

/* A number that no job has had. One thread may call this while another writes. */
int64_t store_next_job_id(struct store *store);

/* After store_open: adds the runs that wait beside the database. On failure they wait on. */
bool store_catch_up(struct store *store);

#endif
