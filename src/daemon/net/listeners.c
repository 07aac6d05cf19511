/* Without a free descriptor the listeners rest, and clients wait in the backlog. */
#include "daemon/net/listeners.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/state/service.h"
#include "daemon/util.h"

struct listener {
    struct event *event;
    void (*welcome)(int fd);
    struct listener *next;
};

static struct listener *listeners;
static uint64_t clients;
static struct event *retry; /* ends a rest */
static int rested_for;      /* the cause last logged, until the backlog is empty again */

static void rest(int cause)
{
    if (cause != rested_for)
        log_warning("new connections have to wait: %s", strerror(cause));
    rested_for = cause;
    for (const struct listener *listener = listeners; listener; listener = listener->next)
        event_del(listener->event);
}

static void on_retry(evutil_socket_t fd, short what, void *unused)
{
    (void)fd, (void)what, (void)unused;
    for (const struct listener *listener = listeners; listener; listener = listener->next)
        event_add(listener->event, NULL);
}

/* False when there is nobody more to accept for now. */
static bool accept_one(const struct listener *listener)
{
    if (clients >= service.max_clients) {
        rest(EMFILE);
        return false;
    }
    int fd = accept4(event_get_fd(listener->event), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        clients++;
        listener->welcome(fd);
    } else if (errno == EAGAIN) {
        rested_for = 0;
    } else if (errno != EINTR && errno != ECONNABORTED) {
        rest(errno);
        timer_start(retry, ACCEPT_RETRY_MS);
    }
    return fd >= 0;
}

static void on_connection(evutil_socket_t fd, short what, void *listener)
{
    (void)fd, (void)what;
    for (int i = 0; i < ACCEPTS_A_TURN && accept_one(listener); i++)
        continue;
}

static uint64_t raise_descriptor_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

void listeners_add(int fd, void (*welcome)(int fd))
{
    if (!listeners) {
        uint64_t most = raise_descriptor_limit();
        service.max_clients =
            most / 2 > RESERVED_DESCRIPTORS ? most - RESERVED_DESCRIPTORS : most / 2;
        retry = must(evtimer_new(service.base, on_retry, NULL));
    }
    evutil_make_socket_nonblocking(fd);
    struct listener *listener = NEW(struct listener);
    listener->welcome = welcome;
    listener->event =
        must(event_new(service.base, fd, EV_READ | EV_PERSIST, on_connection, listener));
    event_add(listener->event, NULL);
    LL_PREPEND(listeners, listener);
}

void listeners_close(void)
{
    while (listeners) {
        struct listener *listener = listeners;
        int fd = event_get_fd(listener->event);
        listeners = listener->next;
        event_free(listener->event);
        close(fd);
        free(listener);
    }
}

void listeners_dismiss(int fd)
{
    close(fd);
    clients--;
    if (rested_for)
        timer_start(retry, 0);
}
