/* Queues of tasks for a few threads each, and an eventfd that brings them back to the event loop.
 */
#include "daemon/disk/pool.h"

#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/state/service.h"
#include "daemon/util.h"

enum { STACK_BYTES = 2 << 20 };

static const unsigned max_threads[] = {
    [POOL_READERS] = 3, [POOL_COPIERS] = 2, [POOL_HELPERS] = 2, [POOL_SAVER] = 1, [POOL_MUNGE] = 4};

struct task {
    work_fn *work;
    wake_fn *wake;
    void *context;
    bool reads;
    char error[STORE_ERROR_SIZE];
    struct task *prev, *next;
};

static struct queue {
    pthread_cond_t submitted;
    struct task *tasks;
    unsigned unfinished;
    unsigned thread_count;
    pthread_t *threads;
} queues[COUNT_OF(max_threads)];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* for those, and the next two */
static struct task *finished;
static bool stopping;
static struct event *signalled;
static int signal_fd;

/* A thread opens its reader when it first needs it. */
static void run_read(struct task *task, struct store *reader)
{
    if (!reader->db)
        store_open_reader(reader, &service.store);
    if (reader->db) {
        store_begin_read(reader);
        task->work(task->context, reader);
        store_end(reader);
    }
    snprintf(task->error, sizeof task->error, "%s", reader->failure ? reader->error : "");
}

/* Called with the mutex held, which it drops during the work. */
static void run_first_task(struct queue *queue, struct store *reader)
{
    struct task *task = queue->tasks;
    DL_DELETE(queue->tasks, task);
    pthread_mutex_unlock(&mutex);
    if (task->reads)
        run_read(task, reader);
    else
        task->work(task->context, NULL);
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
    struct store reader = {0};
    pthread_mutex_lock(&mutex);
    while (queue->tasks || !stopping) {
        if (queue->tasks)
            run_first_task(queue, &reader);
        else
            pthread_cond_wait(&queue->submitted, &mutex);
    }
    pthread_mutex_unlock(&mutex);
    store_close(&reader);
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
    *task = (struct task){work, wake, context, .reads = pool <= POOL_COPIERS};
    pthread_mutex_lock(&mutex);
    DL_APPEND(queue->tasks, task);
    if (++queue->unfinished > queue->thread_count && queue->thread_count < max_threads[pool])
        start_thread(queue);
    if (queue->thread_count == 0) { /* none could be started, and late is better than never */
        struct store reader = {0};
        run_first_task(queue, &reader);
        store_close(&reader);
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
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        queues[i] = (struct queue){.threads = must(calloc(max_threads[i], sizeof(pthread_t)))};
        pthread_cond_init(&queues[i].submitted, NULL);
    }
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
        for (unsigned i = 0; i < queue->thread_count; i++)
            pthread_join(queue->threads[i], NULL);
        pthread_cond_destroy(&queue->submitted);
        free(queue->threads);
    }
    on_finished(signal_fd, EV_READ, NULL);
    event_free(signalled);
    close(signal_fd);
}
