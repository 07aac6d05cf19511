/* Copies a consistent snapshot of one user's rows, or of all, into a database without a name. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/internal.h"

static void copy_rows(struct store *copy, int64_t owner)
{
#define COPY(table) "INSERT INTO main." table " SELECT * FROM source." table " WHERE "
    store_begin_read(copy);
    sql_run(copy, COPY("profiles") "owner >= 0 AND ? IN (owner, ?)", "ii", owner, STORE_ANYONE);
    sql_run(copy, COPY("pairs") "profile IN (SELECT id FROM main.profiles)", "");
    sql_run(copy, COPY("jobs") "profile IN (SELECT id FROM main.profiles)", "");
    sql_run(copy, COPY("merged_runs") "? = ?", "ii", owner, STORE_ANYONE);
    sql_run(copy, COPY("generations") "? IN (owner, ?)", "ii", owner, STORE_ANYONE);
    sql_run(copy, "UPDATE main.counters SET last_job = (SELECT last_job FROM source.counters)", "");
    store_end(copy);
}

int store_backup(struct store *store, int64_t owner)
{
    struct path path = path_format("%s-backup-XXXXXX", store->file);
    int fd = mkostemp(path.text, O_CLOEXEC);
    if (fd < 0) {
        store_fail(store, STORE_FAILED, "no room for a snapshot: %m");
        return -1;
    }
    struct store copy = {0};
    store_connect(&copy, path.text, store->vfs);
    sql_script(&copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                      "PRAGMA temp_store = MEMORY");
    /* Without a journal SQLite needs the name no longer, and a kill leaves nothing behind. */
    unlink(path.text);
    schema_upgrade(&copy, 0);
    sql_run(&copy, "ATTACH ? AS source", "s", store->file);
    if (!copy.failure)
        copy_rows(&copy, owner);
    store_close(&copy);
    if (!copy.failure)
        return fd;
    store_fail(store, copy.failure, "%s", copy.error);
    close(fd);
    return -1;
}
