/* A queue of tasks for a few threads, and an eventfd that brings them back to the event loop. */
#include "daemon/disk/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/util.h"

enum { STACK_BYTES = 2 << 20 };

struct worker {
    struct pool *pool;
    pthread_t thread;
};

struct pool {
    pthread_mutex_t mutex;
    pthread_cond_t submitted;
    struct task *queue;
    struct task *finished;
    unsigned unfinished;
    bool stopping;

    int signal_fd;
    struct event *signalled;
    unsigned threads;
    unsigned max_threads;
    struct worker workers[];
};

/* Called with the mutex held, which it drops during the work. */
static void run_first_task(struct pool *pool, unsigned thread)
{
    struct task *task = pool->queue;
    DL_DELETE(pool->queue, task);
    pthread_mutex_unlock(&pool->mutex);
    task->work(task, thread);
    pthread_mutex_lock(&pool->mutex);
    DL_APPEND(pool->finished, task);
    pool->unfinished--;
    pthread_mutex_unlock(&pool->mutex);
    eventfd_write(pool->signal_fd, 1);
    pthread_mutex_lock(&pool->mutex);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct pool *pool = worker->pool;
    pthread_mutex_lock(&pool->mutex);
    while (pool->queue || !pool->stopping) {
        if (pool->queue)
            run_first_task(pool, (unsigned)(worker - pool->workers));
        else
            pthread_cond_wait(&pool->submitted, &pool->mutex);
    }
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

/* Signals stay with the event loop's thread. */
static void start_thread(struct pool *pool)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    struct worker *worker = &pool->workers[pool->threads];
    worker->pool = pool;
    if (pthread_create(&worker->thread, &attributes, work, worker) == 0)
        pool->threads++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void pool_submit(struct pool *pool, struct task *task)
{
    pthread_mutex_lock(&pool->mutex);
    DL_APPEND(pool->queue, task);
    if (++pool->unfinished > pool->threads && pool->threads < pool->max_threads)
        start_thread(pool);
    if (pool->threads == 0) /* none could be started, and late is better than never */
        run_first_task(pool, 0);
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_signal(&pool->submitted);
}

static void on_finished(evutil_socket_t fd, short what, void *argument)
{
    (void)what;
    struct pool *pool = argument;
    eventfd_t count;
    eventfd_read(fd, &count);
    pthread_mutex_lock(&pool->mutex);
    struct task *finished = pool->finished, *task, *next;
    pool->finished = NULL;
    pthread_mutex_unlock(&pool->mutex);
    DL_FOREACH_SAFE (finished, task, next)
        task->done(task);
}

struct pool *pool_create(struct event_base *base, unsigned max_threads)
{
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct pool *pool = must(calloc(1, sizeof *pool + max_threads * sizeof *pool->workers));
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->submitted, NULL);
    pool->max_threads = max_threads;
    pool->signal_fd = fd;
    pool->signalled = must(event_new(base, fd, EV_READ | EV_PERSIST, on_finished, pool));
    event_add(pool->signalled, NULL);
    return pool;
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->mutex);
    pool->stopping = true;
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_broadcast(&pool->submitted);
    for (unsigned i = 0; i < pool->threads; i++)
        pthread_join(pool->workers[i].thread, NULL);
    on_finished(pool->signal_fd, EV_READ, pool);
    event_free(pool->signalled);
    close(pool->signal_fd);
    pthread_cond_destroy(&pool->submitted);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}
