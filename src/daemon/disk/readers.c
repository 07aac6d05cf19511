/* A pool whose threads open their connections to the database when they first need them. */
#include "daemon/disk/readers.h"

#include <string.h>

#include "daemon/util.h"

struct readers {
    const struct store *writer;
    struct pool *pool;
    unsigned threads;
    struct store *stores[];
};

struct readers *readers_create(struct event_base *base, const struct store *writer,
                               unsigned threads)
{
    struct pool *pool = pool_create(base, threads);
    if (!pool)
        return NULL;
    struct readers *readers = must(calloc(1, sizeof *readers + threads * sizeof(struct store *)));
    *readers = (struct readers){.writer = writer, .pool = pool, .threads = threads};
    return readers;
}

void readers_destroy(struct readers *readers)
{
    if (!readers)
        return;
    pool_destroy(readers->pool);
    for (unsigned i = 0; i < readers->threads; i++)
        store_close(readers->stores[i]);
    free(readers);
}

static void work(struct task *task, unsigned thread)
{
    struct reading *reading = CONTAINER_OF(task, struct reading, task);
    struct store **store = &reading->readers->stores[thread];
    char error[STORE_ERROR_SIZE];
    if (!*store && !(*store = store_open_reader(reading->readers->writer, error)))
        reading->error = must(strdup(error));
    else if (!reading->read(reading, *store))
        reading->error = must(strdup(store_error(*store)));
}

static void done(struct task *task)
{
    struct reading *reading = CONTAINER_OF(task, struct reading, task);
    char *error = reading->error;
    if (error)
        log_warning("cannot read the database: %s", error);
    reading->done(reading, error);
    free(error);
}

void readers_submit(struct readers *readers, struct reading *reading)
{
    reading->task = (struct task){.work = work, .done = done};
    reading->readers = readers;
    reading->error = NULL;
    pool_submit(readers->pool, &reading->task);
}
