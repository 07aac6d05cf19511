/* Reads and writes directly on libevent's events, and only when the session can take it. */
#include "daemon/net/connection.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <utlist.h>

#include "daemon/limits.h"
#include "daemon/memory.h"
#include "daemon/net/listeners.h"
#include "daemon/rpc/session.h"
#include "daemon/util.h"

struct connection {
    int fd;
    bool deaf; /* replies are thrown away, but what the client sent still teaches */
    struct event *readable, *writable, *turn;
    struct session session;
    struct connection *prev, *next;
};

static struct connection *connections;
static bool closing;

static void set_interest(struct event *event, bool on)
{
    if (on)
        event_add(event, NULL);
    else
        event_del(event);
}

static void destroy(struct connection *connection)
{
    session_free(&connection->session);
    event_free(connection->readable);
    event_free(connection->writable);
    event_free(connection->turn);
    DL_DELETE(connections, connection);
    listeners_dismiss(connection->fd);
    free(connection);
    memory_release(CONNECTION_BYTES);
}

/* Returns how much is still unsent. */
static size_t send_replies(struct connection *connection)
{
    struct evbuffer *output = connection->session.outbox.ready;
    if (evbuffer_get_length(output) == 0)
        return 0;
    if (!connection->deaf && evbuffer_write(output, connection->fd) < 0 && errno != EAGAIN &&
        errno != EINTR)
        connection->deaf = true;
    connection->deaf |= closing && evbuffer_get_length(output) > 0;
    if (connection->deaf)
        evbuffer_drain(output, SIZE_MAX);
    return evbuffer_get_length(output);
}

static void abandon(struct connection *connection)
{
    log_warning("closing a connection of uid %" PRId64 ", whose buffers are past their limit",
                connection->session.caller.user->uid);
    session_abandon(&connection->session);
    connection->deaf = true;
    event_del(connection->readable);
    timer_start(connection->turn, 0);
}

static void take_turn(struct connection *connection)
{
    struct session *session = &connection->session;
    evtimer_del(connection->turn);
    enum session_state state = session_run(session);
    size_t pending = evbuffer_get_length(session->outbox.ready);
    size_t unsent = send_replies(connection);
    if (state == SESSION_FINISHED && unsent == 0) {
        destroy(connection);
        return;
    }
    /* Reading ahead a little spares two calls of epoll_ctl around each pause. */
    size_t unread = evbuffer_get_length(session->input);
    bool reading =
        state == SESSION_HUNGRY || (state != SESSION_BLOCKED && unread < READ_AHEAD_BYTES);
    set_interest(connection->readable, reading && !session->ended);
    set_interest(connection->writable, unsent > 0);
    if (state == SESSION_BUSY || (state == SESSION_BLOCKED && unsent < pending))
        timer_start(connection->turn, 0);
    if (!session_account(session) && !connection->deaf)
        abandon(connection);
}

static void on_event(evutil_socket_t fd, short what, void *argument)
{
    struct connection *connection = argument;
    if (what & EV_READ) {
        char bytes[READ_BYTES];
        ssize_t count = recv(fd, bytes, sizeof bytes, 0);
        if (count > 0)
            evbuffer_add(connection->session.input, bytes, (size_t)count);
        else if (count == 0 || (errno != EAGAIN && errno != EINTR))
            connection->session.ended = true;
    }
    take_turn(connection);
}

/* Whatever the setting, an ordinary user leaves some descriptors to the others. */
static bool admit(int fd, const struct user *user, bool admin)
{
    uint64_t limit = service.settings.max_connections;
    uint64_t share = service.max_clients - service.max_clients / 16;
    if (!admin && share < limit)
        limit = share;
    if (user->connections < limit) {
        bool has_memory = memory_reserve(CONNECTION_BYTES, MEMORY_ORDINARY);
        if (!has_memory)
            rpc_send(fd, NULL, ERROR_INTERNAL, memory_refuse());
        return has_memory;
    }
    char message[sizeof "a user's limit of 18446744073709551615 connections is reached"];
    snprintf(message, sizeof message, "a user's limit of %" PRIu64 " connections is reached",
             limit);
    log_warning("refused uid %" PRId64 ": %s", user->uid, message);
    rpc_send(fd, NULL, ERROR_LIMIT, message);
    return false;
}

static void open_connection(int fd, struct user *user, bool admin, const char *bytes, size_t count)
{
    if (!admit(fd, user, admin)) {
        listeners_dismiss(fd);
        return;
    }
    struct connection *connection = NEW(struct connection);
    *connection = (struct connection){
        .fd = fd,
        .readable = must(event_new(service.base, fd, EV_READ | EV_PERSIST, on_event, connection)),
        .writable = must(event_new(service.base, fd, EV_WRITE | EV_PERSIST, on_event, connection)),
        .turn = must(evtimer_new(service.base, on_event, connection)),
    };
    session_init(&connection->session, (struct caller){user, admin, .turn = connection->turn});
    DL_APPEND(connections, connection);
    if (count)
        evbuffer_add(connection->session.input, bytes, count);
    take_turn(connection);
}

void connection_open_local(int fd)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0)
        open_connection(fd, service_user(peer.uid), peer.uid == 0 || peer.uid == geteuid(), "", 0);
    else
        listeners_dismiss(fd);
}

/* Each host picks the uid of a system user for itself, so elsewhere ours is somebody else's. */
void connection_open_remote(int fd, int64_t uid, const char *already_read, size_t count)
{
    open_connection(fd, service_user(uid), uid == 0, already_read, count);
}

void connections_close(void)
{
    closing = true;
    for (struct connection *each = connections; each; each = each->next) {
        shutdown(each->fd, SHUT_RD);
        timer_start(each->turn, 0);
    }
    while (connections)
        event_base_loop(service.base, EVLOOP_ONCE);
}
