/* Reads and writes directly on libevent's events, and only when the session can take it. */
#include "daemon/net/connection.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/rpc/rpc.h"
#include "daemon/rpc/session.h"
#include "daemon/util.h"

struct interest {
    struct event *event;
    bool on;
};

struct connection {
    int fd;
    bool ended;
    bool deaf; /* replies are thrown away, but what the client sent still teaches */
    struct session *session;
    size_t buffered_bytes;
    struct user *user;
    struct clients *clients;
    struct interest readable;
    struct interest writable;
    struct event *next_turn;
    struct connection *prev, *next;
};

static void set_interest(struct interest *interest, bool on)
{
    if (on && !interest->on)
        event_add(interest->event, NULL);
    else if (!on && interest->on)
        event_del(interest->event);
    interest->on = on;
}

/* A timer, because an event made active would run again before the loop polls the others. */
static void schedule_turn(void *argument)
{
    struct connection *connection = argument;
    evtimer_add(connection->next_turn, &(struct timeval){0});
}

static void destroy(struct connection *connection)
{
    struct clients *clients = connection->clients;
    session_destroy(connection->session);
    event_free(connection->readable.event);
    event_free(connection->writable.event);
    event_free(connection->next_turn);
    DL_DELETE(clients->connections, connection);
    clients_close(clients, connection->fd);
    free(connection);
    memory_release(CONNECTION_BYTES);
}

/* Returns how much is still unsent. */
static size_t send_replies(struct connection *connection)
{
    struct evbuffer *output = session_output(connection->session);
    if (evbuffer_get_length(output) == 0)
        return 0;
    if (!connection->deaf && evbuffer_write(output, connection->fd) < 0 && errno != EAGAIN &&
        errno != EINTR)
        connection->deaf = true;
    connection->deaf |= connection->clients->stopping && evbuffer_get_length(output) > 0;
    if (connection->deaf)
        evbuffer_drain(output, SIZE_MAX);
    return evbuffer_get_length(output);
}

static bool buffers_are_allowed(struct connection *connection)
{
    size_t before = connection->buffered_bytes;
    size_t bytes = connection->buffered_bytes = session_account(connection->session);
    return bytes <= MUCH_BUFFERED_BYTES ||
           (connection->user->buffered_bytes <= USER_BUFFER_HARD_BYTES &&
            (bytes <= before || memory_available(bytes - before, MEMORY_ORDINARY)));
}

static void enforce_buffer_limit(struct connection *connection)
{
    if (buffers_are_allowed(connection) || connection->deaf)
        return;
    log_warning("closing a connection of uid %" PRId64 ", whose buffers are past their limit",
                connection->user->uid);
    session_abandon(connection->session);
    connection->deaf = connection->ended = true;
    set_interest(&connection->readable, false);
    schedule_turn(connection);
}

static void take_turn(struct connection *connection)
{
    evtimer_del(connection->next_turn);
    enum session_state state = session_run(connection->session);
    size_t pending = evbuffer_get_length(session_output(connection->session));
    size_t unsent = send_replies(connection);
    if (state == SESSION_FINISHED && unsent == 0) {
        destroy(connection);
        return;
    }
    /* Reading ahead a little spares two calls of epoll_ctl around each pause. */
    size_t unread = evbuffer_get_length(session_input(connection->session));
    bool reading =
        state == SESSION_HUNGRY || (state != SESSION_BLOCKED && unread < READ_AHEAD_BYTES);
    set_interest(&connection->readable, reading && !connection->ended);
    set_interest(&connection->writable, unsent > 0);
    if (state == SESSION_BUSY || (state == SESSION_BLOCKED && unsent < pending))
        schedule_turn(connection);
    enforce_buffer_limit(connection);
}

static void on_turn(evutil_socket_t fd, short what, void *connection)
{
    (void)fd, (void)what;
    take_turn(connection);
}

static void on_readable(evutil_socket_t fd, short what, void *argument)
{
    (void)what;
    struct connection *connection = argument;
    char bytes[READ_BYTES];
    ssize_t count = read(fd, bytes, sizeof bytes);
    if (count > 0)
        evbuffer_add(session_input(connection->session), bytes, (size_t)count);
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        connection->ended = true;
    if (connection->ended)
        session_end_input(connection->session);
    take_turn(connection);
}

/* Whatever the setting, an ordinary user leaves some descriptors to the others. */
static bool admit(struct clients *clients, int fd, const struct user *user, bool admin)
{
    uint64_t limit = clients->service->settings.max_connections;
    uint64_t share = clients->max - clients->max / 16;
    if (!admin && share < limit)
        limit = share;
    if (user->connections < limit) {
        bool has_memory = memory_reserve(CONNECTION_BYTES, MEMORY_ORDINARY);
        if (!has_memory)
            rpc_send_error(fd, NULL, ERROR_INTERNAL, memory_refuse());
        return has_memory;
    }
    char message[sizeof "a user's limit of 18446744073709551615 connections is reached"];
    snprintf(message, sizeof message, "a user's limit of %" PRIu64 " connections is reached",
             limit);
    log_warning("refused uid %" PRId64 ": %s", user->uid, message);
    rpc_send_error(fd, NULL, ERROR_LIMIT, message);
    return false;
}

void connection_open(struct clients *clients, int fd, struct peer peer, const char *bytes,
                     size_t count)
{
    struct service *service = clients->service;
    struct user *user = users_get(&service->users, peer.uid);
    /* Each host picks the uid of a system user for itself, so elsewhere ours is somebody else's. */
    bool admin = peer.uid == 0 || (peer.local && peer.uid == geteuid());
    if (!admit(clients, fd, user, admin)) {
        clients_close(clients, fd);
        return;
    }
    struct connection *connection = NEW(struct connection);
    struct event_base *base = service->base;
    *connection = (struct connection){
        .fd = fd,
        .session = session_create(service, user, admin, schedule_turn, connection),
        .user = user,
        .clients = clients,
        .readable.event = must(event_new(base, fd, EV_READ | EV_PERSIST, on_readable, connection)),
        .writable.event = must(event_new(base, fd, EV_WRITE | EV_PERSIST, on_turn, connection)),
        .next_turn = must(evtimer_new(base, on_turn, connection)),
    };
    DL_APPEND(clients->connections, connection);
    if (count)
        evbuffer_add(session_input(connection->session), bytes, count);
    take_turn(connection);
}

void connections_wind_down(struct clients *clients)
{
    struct connection *connection;
    DL_FOREACH (clients->connections, connection) {
        shutdown(connection->fd, SHUT_RD);
        schedule_turn(connection);
    }
}
