/* Reads and writes directly on libevent's events, and only when the session can take it. */
#include "daemon/net/connection.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/rpc/rpc.h"
#include "daemon/rpc/session.h"
#include "daemon/util.h"

struct watch {
    struct event *event;
    bool on;
};

struct connection {
    int fd;
    bool ended;
    bool deaf; /* replies are thrown away, but what the client sent still teaches */
    struct session *session;
    struct user *user;
    struct server *server;
    struct watch readable;
    struct watch writable;
    struct event *next_turn;
    struct connection *prev, *next;
};

static void set_watch(struct watch *watch, bool on)
{
    if (on && !watch->on)
        event_add(watch->event, NULL);
    else if (!on && watch->on)
        event_del(watch->event);
    watch->on = on;
}

/* A timer, because an event made active would run again before the loop polls the others. */
static void schedule_turn(void *argument)
{
    struct connection *connection = argument;
    evtimer_add(connection->next_turn, &(struct timeval){0});
}

static void destroy(struct connection *connection)
{
    struct server *server = connection->server;
    session_destroy(connection->session);
    event_free(connection->readable.event);
    event_free(connection->writable.event);
    event_free(connection->next_turn);
    DL_DELETE(server->connections, connection);
    server_close_client(server, connection->fd);
    free(connection);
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
    connection->deaf |= connection->server->stopping && evbuffer_get_length(output) > 0;
    if (connection->deaf)
        evbuffer_drain(output, SIZE_MAX);
    return evbuffer_get_length(output);
}

static void enforce_buffer_limit(struct connection *connection)
{
    if (session_account(connection->session) <= MUCH_BUFFERED_BYTES || connection->deaf ||
        connection->user->buffered_bytes <= USER_BUFFER_HARD_BYTES)
        return;
    log_warning("closing a connection of uid %" PRId64 ", whose buffers are past their limit",
                connection->user->uid);
    session_abandon(connection->session);
    connection->deaf = connection->ended = true;
    set_watch(&connection->readable, false);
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
    set_watch(&connection->readable, reading && !connection->ended);
    set_watch(&connection->writable, unsent > 0);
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
static bool admit(struct server *server, int fd, const struct user *user)
{
    uint64_t limit = server->service->settings.max_connections;
    uint64_t share = server->max_clients - server->max_clients / 16;
    if (!user->admin && share < limit)
        limit = share;
    if (user->connections < limit)
        return true;
    char message[sizeof "a user's limit of 18446744073709551615 connections is reached"];
    snprintf(message, sizeof message, "a user's limit of %" PRIu64 " connections is reached",
             limit);
    log_warning("refused uid %" PRId64 ": %s", user->uid, message);
    rpc_send_error(fd, json_null(), ERROR_LIMIT, message);
    return false;
}

void connection_open(struct server *server, int fd, int64_t uid, const char *bytes, size_t count)
{
    struct service *service = server->service;
    struct user *user = users_get(&service->users, uid);
    if (!admit(server, fd, user)) {
        server_close_client(server, fd);
        return;
    }
    struct connection *connection = NEW(struct connection);
    struct event_base *base = service->base;
    *connection = (struct connection){
        .fd = fd,
        .session = session_create(service, user, schedule_turn, connection),
        .user = user,
        .server = server,
        .readable.event = must(event_new(base, fd, EV_READ | EV_PERSIST, on_readable, connection)),
        .writable.event = must(event_new(base, fd, EV_WRITE | EV_PERSIST, on_turn, connection)),
        .next_turn = must(evtimer_new(base, on_turn, connection)),
    };
    DL_APPEND(server->connections, connection);
    if (count)
        evbuffer_add(session_input(connection->session), bytes, count);
    take_turn(connection);
}

void connections_wind_down(struct server *server)
{
    struct connection *connection;
    DL_FOREACH (server->connections, connection) {
        shutdown(connection->fd, SHUT_RD);
        schedule_turn(connection);
    }
}
