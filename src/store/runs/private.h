/* The store of a private daemon: it reads as the user's database, which others share meanwhile. */
#ifndef QREMAP_STORE_RUNS_PRIVATE_H
#define QREMAP_STORE_RUNS_PRIVATE_H

#include "store/store.h"

/* In the daemon's folder, like the files that SQLite adds to it. */
#define STORE_SCRATCH "scratch"

struct store_use {
    const char *folder; /* temporary, and this daemon's alone */
    const char *socket; /* if it serves a job, which has to start whatever is wrong; else NULL */
};

/*
 * Opens the database as it is now, with all that anybody has saved. With a `use` the store is
 * private. Without, it locks the file and changes it in place.
 */
void store_open_shared(struct store *store, const char *database, const struct store_use *use,
                       store_log_fn *log_line);
void store_close_shared(struct store *store); /* also after a failure */

/* A number that no job has had. One thread may call this while another writes. */
int64_t store_next_job_id(struct store *store);

/* The rest do nothing unless the store is private. */

/* Before a transaction's writes to a profile. The trace and the jobs must last to store_share. */
void store_log_change(struct store *store, enum store_change kind,
                      const struct store_profile *profile, struct qlearn_trace trace,
                      struct store_job *jobs);

/* Just before store_end. Returns why the added profiles were left out of the database, or NULL. */
const char *store_share(struct store *store);

/* Sends a job's further changes to a copy of the database in the temporary folder, if it can. */
bool store_rescue(struct store *store);

#endif
