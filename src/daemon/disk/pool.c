/* Queues of tasks for a few threads each. An eventfd brings them back to the event loop. */
#include "daemon/disk/pool.h"

#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/state/service.h"
#include "daemon/util.h"

enum { STACK_BYTES = 2 << 20, MOST_THREADS = 4 };

struct task {
    work_fn *work;
    wake_fn *wake;
    void *context;
    char error[STORE_ERROR_SIZE];
    struct task *prev, *next;
};

static struct queue {
    pthread_cond_t submitted;
    unsigned max_threads;
    bool reads;
    struct task *tasks;
    unsigned unfinished;
    unsigned thread_count;
    pthread_t threads[MOST_THREADS];
} queues[] = {
    [POOL_READERS] = {PTHREAD_COND_INITIALIZER, .max_threads = 3, .reads = true},
    [POOL_COPIERS] = {PTHREAD_COND_INITIALIZER, .max_threads = 2, .reads = true},
    [POOL_HELPERS] = {PTHREAD_COND_INITIALIZER, .max_threads = 2},
    [POOL_SAVER] = {PTHREAD_COND_INITIALIZER, .max_threads = 1},
    [POOL_MUNGE] = {PTHREAD_COND_INITIALIZER, .max_threads = MOST_THREADS},
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* for those, and the next two */
static struct task *finished;
static bool stopping;
static struct event *signalled;
static int signal_fd;

_Thread_local struct store pool_reader;

/* A thread opens its reader when it first needs it. */
static void run_read(struct task *task)
{
    if (!pool_reader.db)
        store_open_reader(&pool_reader, &service.store);
    if (pool_reader.db) {
        store_begin_read(&pool_reader);
        task->work(task->context);
        store_end(&pool_reader);
    }
    snprintf(task->error, sizeof task->error, "%s", pool_reader.failure ? pool_reader.error : "");
}

/* Called with the mutex held, which it drops during the work. */
static void run_first_task(struct queue *queue)
{
    struct task *task = queue->tasks;
    DL_DELETE(queue->tasks, task);
    pthread_mutex_unlock(&mutex);
    if (queue->reads)
        run_read(task);
    else
        task->work(task->context);
    pthread_mutex_lock(&mutex);
    DL_APPEND(finished, task);
    queue->unfinished--;
    pthread_mutex_unlock(&mutex);
    eventfd_write(signal_fd, 1);
    pthread_mutex_lock(&mutex);
}

static void *serve_queue(void *argument)
{
    struct queue *queue = argument;
    pthread_mutex_lock(&mutex);
    while (queue->tasks || !stopping) {
        if (queue->tasks)
            run_first_task(queue);
        else
            pthread_cond_wait(&queue->submitted, &mutex);
    }
    pthread_mutex_unlock(&mutex);
    store_close(&pool_reader);
    return NULL;
}

/* Signals stay with the event loop's thread. */
static void start_thread(struct queue *queue)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&queue->threads[queue->thread_count], &attributes, serve_queue, queue) == 0)
        queue->thread_count++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void pool_submit(enum pool pool, work_fn *work, wake_fn *wake, void *context)
{
    struct queue *queue = &queues[pool];
    struct task *task = NEW(struct task);
    *task = (struct task){work, wake, .context = context};
    pthread_mutex_lock(&mutex);
    DL_APPEND(queue->tasks, task);
    if (++queue->unfinished > queue->thread_count && queue->thread_count < queue->max_threads)
        start_thread(queue);
    if (queue->thread_count == 0) { /* none could be started, and late is better than never */
        run_first_task(queue);
        store_close(&pool_reader);
    }
    pthread_mutex_unlock(&mutex);
    pthread_cond_signal(&queue->submitted);
}

static void on_finished(evutil_socket_t fd, short what, void *unused)
{
    (void)what, (void)unused;
    eventfd_read(fd, &(eventfd_t){0});
    pthread_mutex_lock(&mutex);
    struct task *tasks = finished, *task, *next;
    finished = NULL;
    pthread_mutex_unlock(&mutex);
    DL_FOREACH_SAFE (tasks, task, next) {
        if (*task->error)
            log_warning("cannot read the database: %s", task->error);
        if (task->wake)
            task->wake(task->context, *task->error ? task->error : NULL);
        free(task);
    }
}

bool pools_start(void)
{
    if ((signal_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return false;
    stopping = false;
    signalled = must(event_new(service.base, signal_fd, EV_READ | EV_PERSIST, on_finished, NULL));
    event_add(signalled, NULL);
    return true;
}

void pools_stop(void)
{
    pthread_mutex_lock(&mutex);
    stopping = true;
    pthread_mutex_unlock(&mutex);
    for (struct queue *queue = queues; queue < queues + COUNT_OF(queues); queue++) {
        pthread_cond_broadcast(&queue->submitted);
        while (queue->thread_count > 0)
            pthread_join(queue->threads[--queue->thread_count], NULL);
    }
    on_finished(signal_fd, EV_READ, NULL);
    event_free(signalled);
    close(signal_fd);
}
