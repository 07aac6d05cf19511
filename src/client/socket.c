/* Waits for sockets with poll, never in the call itself. */
#include "client/socket.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "client/limits.h"

bool client_socket_wait(int fd, short events, double deadline, struct client_error *error)
{
    struct pollfd watched = {.fd = fd, .events = events};
    do {
        double milliseconds = ceil(1e3 * (deadline - clock_now()));
        int ready = poll(&watched, 1, (int)fmax(0, fmin(milliseconds, INT_MAX)));
        if (ready > 0)
            return true;
        if (ready < 0 && errno != EINTR)
            return client_fail(error, CLIENT_UNREACHABLE, "%m");
    } while (clock_now() < deadline);
    return client_fail(error, CLIENT_TIMEOUT, "no answer in time");
}

/* After a TCP connection has begun, the next connect tells how it went. */
static bool await_retry(int fd, double deadline, struct client_error *error)
{
    if (errno == EINPROGRESS)
        return client_socket_wait(fd, POLLOUT, deadline, error);
    if (errno != EAGAIN)
        return client_fail(error, CLIENT_UNREACHABLE, "%m");
    /* A Unix socket's backlog is full, and poll cannot tell when it has room again. */
    if (clock_now() >= deadline)
        return client_fail(error, CLIENT_UNREACHABLE, "the daemon accepts no connections");
    poll(NULL, 0, 1);
    return true;
}

int client_socket_connect(const struct sockaddr *address, socklen_t length, double deadline,
                          struct client_error *error)
{
    int fd = descriptors_avoid_standard(
        socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (fd < 0)
        client_fail(error, CLIENT_UNREACHABLE, "%m");
    while (fd >= 0 && connect(fd, address, length) != 0) {
        if (!await_retry(fd, deadline, error)) {
            close(fd);
            return -1;
        }
    }
    return fd;
}

bool client_socket_write(int fd, const char *bytes, size_t length, double deadline,
                         struct client_error *error)
{
    while (length > 0) {
        ssize_t sent = send(fd, bytes, length, MSG_NOSIGNAL);
        if (sent >= 0) {
            bytes += sent;
            length -= (size_t)sent;
        } else if (errno == EPIPE) {
            break; /* the next read reports it, or finds the daemon's reason for hanging up */
        } else if (errno != EAGAIN) {
            return client_fail(error, CLIENT_UNREACHABLE, "%m");
        } else if (!client_socket_wait(fd, POLLOUT, deadline, error)) {
            return false;
        }
    }
    return true;
}

size_t client_socket_read(int fd, char *bytes, size_t capacity, double deadline,
                          struct client_error *error)
{
    while (client_socket_wait(fd, POLLIN, deadline, error)) {
        ssize_t received = recv(fd, bytes, capacity, 0);
        if (received > 0)
            return (size_t)received;
        if (received == 0)
            return client_fail(error, CLIENT_UNREACHABLE, "the daemon closed the connection");
        if (errno != EAGAIN)
            return client_fail(error, CLIENT_UNREACHABLE, "%m");
    }
    return 0;
}

/* glibc takes thread-local data out of the stack, and by default may leave only a few KiB. */
bool client_start_thread(pthread_t *thread, void *(*work)(void *), void *argument)
{
    pthread_attr_t attributes;
    size_t default_bytes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &default_bytes);
    pthread_attr_setstacksize(&attributes, default_bytes + CLIENT_THREAD_STACK);
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(thread, &attributes, work, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}
