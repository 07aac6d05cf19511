/* Copies a consistent snapshot of one user's rows, or of all, into a database without a name. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/internal.h"

static void copy_rows(struct store *copy, const char *source, int64_t owner)
{
#define OF_COPIED_PROFILES "WHERE profile IN (SELECT id FROM main.profiles)"
    schema_upgrade(copy, 0);
    sql_run(copy, "ATTACH ? AS source", "s", source);
    if (copy->failure)
        return;
    store_begin_read(copy);
    sql_run(copy,
            "INSERT INTO main.profiles SELECT * FROM source.profiles WHERE owner >= 0 AND ? IN "
            "(owner, ?)",
            "ii", owner, STORE_ANYONE);
    sql_run(copy, "INSERT INTO main.pairs SELECT * FROM source.pairs " OF_COPIED_PROFILES, "");
    sql_run(copy, "INSERT INTO main.jobs SELECT * FROM source.jobs " OF_COPIED_PROFILES, "");
    sql_run(copy, "INSERT INTO main.merged_runs SELECT * FROM source.merged_runs WHERE ? = ?", "ii",
            owner, STORE_ANYONE);
    sql_run(copy,
            "INSERT INTO main.generations SELECT * FROM source.generations WHERE ? IN (owner, ?)",
            "ii", owner, STORE_ANYONE);
    sql_run(copy, "UPDATE main.counters SET last_job = (SELECT last_job FROM source.counters)", "");
    store_end(copy);
}

int store_backup(struct store *store, int64_t owner)
{
    store->failure = 0;
    char path[PATH_MAX + sizeof "-backup-XXXXXX"];
    snprintf(path, sizeof path, "%s-backup-XXXXXX", store->path);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0) {
        store_fail(store, SQLITE_CANTOPEN, "no room for a snapshot: %s", strerror(errno));
        return -1;
    }
    struct store *copy = store_connect(path, store->vfs);
    if (copy)
        sql_script(copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                         "PRAGMA temp_store = MEMORY");
    /* Without a journal SQLite needs the name no longer, and a kill leaves nothing behind. */
    unlink(path);
    if (copy)
        copy_rows(copy, store->path, owner);
    if (!copy || copy->failure) {
        store_fail(store, SQLITE_ERROR, "%s", copy ? copy->error : "out of memory");
        close(fd);
        fd = -1;
    }
    store_close(copy);
    return fd;
}
