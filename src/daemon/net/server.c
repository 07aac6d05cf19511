/* The listeners. Without a free descriptor they rest, and clients wait in the backlog. */
#include "daemon/net/server.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/net/connection.h"
#include "daemon/net/handshake.h"
#include "daemon/util.h"

struct server {
    struct clients clients;
    struct listener *listeners;
    struct event *retry; /* pending after accept has failed */
    bool accepting;
    int rested_for;                /* the cause last logged, until the backlog is empty again */
    struct handshakes *handshakes; /* NULL without TCP */
};

struct listener {
    struct server *server;
    struct event *event;
    bool remote;
    struct listener *next;
};

static void set_accepting(struct server *server, bool accepting)
{
    if (accepting == server->accepting)
        return;
    server->accepting = accepting;
    struct listener *listener;
    LL_FOREACH (server->listeners, listener) {
        if (accepting)
            event_add(listener->event, NULL);
        else
            event_del(listener->event);
    }
}

static void on_client_left(struct clients *clients)
{
    set_accepting(CONTAINER_OF(clients, struct server, clients), true);
}

static void on_retry(evutil_socket_t fd, short what, void *server)
{
    (void)fd, (void)what;
    set_accepting(server, true);
}

static void rest(struct server *server, int cause)
{
    if (cause != server->rested_for)
        log_warning("new connections have to wait: %s", strerror(cause));
    server->rested_for = cause;
    set_accepting(server, false);
}

static void welcome(const struct listener *listener, int fd)
{
    struct server *server = listener->server;
    struct ucred peer;
    server->clients.count++;
    if (listener->remote)
        handshake_begin(server->handshakes, fd);
    else if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0)
        connection_open(&server->clients, fd, (struct peer){.uid = peer.uid, .local = true}, NULL,
                        0);
    else
        clients_close(&server->clients, fd);
}

/* False when there is nobody more to accept for now. */
static bool accept_one(const struct listener *listener)
{
    struct server *server = listener->server;
    if (server->clients.count >= server->clients.max) {
        rest(server, EMFILE);
        return false;
    }
    int fd = accept4(event_get_fd(listener->event), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        welcome(listener, fd);
    } else if (errno == EAGAIN) {
        server->rested_for = 0;
    } else if (errno != EINTR && errno != ECONNABORTED) {
        rest(server, errno);
        struct timeval delay = milliseconds(ACCEPT_RETRY_MS);
        evtimer_add(server->retry, &delay);
    }
    return fd >= 0;
}

static void on_connection(evutil_socket_t fd, short what, void *listener)
{
    (void)fd, (void)what;
    for (int i = 0; i < ACCEPTS_A_TURN && accept_one(listener); i++)
        continue;
}

static int socket_option(int fd, int name)
{
    int value = 0;
    getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
    return value;
}

bool server_listen(struct server *server, int fd)
{
    bool remote = socket_option(fd, SO_DOMAIN) != AF_UNIX;
    bool usable = socket_option(fd, SO_TYPE) == SOCK_STREAM && socket_option(fd, SO_ACCEPTCONN);
    if (!usable)
        log_error("descriptor %d is not a listening stream socket", fd);
    if (usable && remote && !server->handshakes)
        usable = (server->handshakes = handshakes_create(&server->clients)) != NULL;
    if (!usable) {
        close(fd);
        return false;
    }
    evutil_make_socket_nonblocking(fd);
    struct listener *listener = NEW(struct listener);
    *listener = (struct listener){.server = server, .remote = remote};
    listener->event = must(event_new(server->clients.service->base, fd, EV_READ | EV_PERSIST,
                                     on_connection, listener));
    event_add(listener->event, NULL);
    LL_PREPEND(server->listeners, listener);
    return true;
}

static uint64_t raise_descriptor_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

struct server *server_create(struct service *service)
{
    uint64_t descriptors = raise_descriptor_limit();
    struct server *server = NEW(struct server);
    server->clients = (struct clients){.service = service, .left = on_client_left};
    server->accepting = true;
    server->clients.max = descriptors / 2 > RESERVED_DESCRIPTORS
                              ? descriptors - RESERVED_DESCRIPTORS
                              : descriptors / 2;
    server->retry = must(evtimer_new(service->base, on_retry, server));
    return server;
}

void server_destroy(struct server *server)
{
    struct listener *listener, *next;
    LL_FOREACH_SAFE (server->listeners, listener, next) {
        int fd = event_get_fd(listener->event);
        event_free(listener->event);
        close(fd);
        free(listener);
    }
    server->listeners = NULL;
    server->clients.stopping = true;
    handshakes_destroy(server->handshakes);
    connections_wind_down(&server->clients);
    while (server->clients.connections)
        event_base_loop(server->clients.service->base, EVLOOP_ONCE);
    event_free(server->retry);
    free(server);
}
