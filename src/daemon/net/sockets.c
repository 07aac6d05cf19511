/* Binds the Unix socket without taking another daemon's, and the TCP sockets. */
#include "daemon/net/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/folders.h"
#include "daemon/util.h"

struct claim {
    struct sockaddr_un address;
    char lock_path[sizeof(struct sockaddr_un) + sizeof ".lock"];
    int lock;
};

/*
 * Returns an errno value. The file that was locked may be one that its last holder has removed.
 * Where the file system has no locks, clear_path still finds a daemon that is listening.
 */
static int take_lock(struct claim *claim)
{
    for (;;) {
        int fd = open(claim->lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
        if (fd < 0)
            return errno;
        struct stat file = {0};
        bool taken = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        int error = !taken && fstat(fd, &file) == 0 ? 0 : errno;
        if (!error && file.st_nlink > 0) {
            claim->lock = fd;
            return 0;
        }
        close(fd);
        if (error)
            return error == EWOULDBLOCK ? EADDRINUSE : error;
    }
}

/* Returns an errno value. Another program, such as systemd, may listen there without our lock. */
static int clear_path(const struct sockaddr_un *address)
{
    struct stat file;
    if (lstat(address->sun_path, &file) != 0)
        return 0;
    if (!S_ISSOCK(file.st_mode))
        return EEXIST;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno;
    int error = connect(fd, (const struct sockaddr *)address, sizeof *address) == 0 ? 0 : errno;
    close(fd);
    if (error == ECONNREFUSED)
        return unlink(address->sun_path) == 0 ? 0 : errno;
    return error == 0 || error == EAGAIN ? EADDRINUSE : error;
}

static void release(struct claim *claim)
{
    if (claim->lock >= 0) {
        unlink(claim->lock_path);
        close(claim->lock);
    }
    free(claim);
}

static const char *explain(int error)
{
    switch (error) {
    case EADDRINUSE:
        return "it is in use by another daemon";
    case EEXIST:
        return "a file that is not a socket is in the way";
    case ENAMETOOLONG:
        return "the path is too long; a socket's has at most 107 bytes";
    default:
        return strerror(error);
    }
}

enum claim_status claim_create(const char *path, struct claim **result)
{
    struct claim *claim = NEW(struct claim);
    *claim = (struct claim){.address.sun_family = AF_UNIX, .lock = -1};
    int error = strlen(path) < sizeof claim->address.sun_path ? 0 : ENAMETOOLONG;
    if (!error) {
        memcpy(claim->address.sun_path, path, strlen(path) + 1);
        snprintf(claim->lock_path, sizeof claim->lock_path, "%s.lock", claim->address.sun_path);
        mode_t mask = umask(0); /* every user has to get to the socket */
        error = folders_make_parents(path, 0755) ? 0 : errno;
        umask(mask);
    }
    if (!error)
        error = take_lock(claim);
    if (!error)
        error = clear_path(&claim->address);
    *result = error ? NULL : claim;
    if (!error)
        return CLAIM_OK;
    log_error("cannot use the socket %s: %s", path, explain(error));
    release(claim);
    return error == EADDRINUSE ? CLAIM_IN_USE : CLAIM_FAILED;
}

void claim_destroy(struct claim *claim)
{
    if (!claim)
        return;
    unlink(claim->address.sun_path);
    release(claim);
}

/* The kernel cuts the backlog to its own limit. Returns -1 with errno set. */
static int open_listener(const struct sockaddr *address, socklen_t size)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (address->sa_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){1}, sizeof(int));
    if (bind(fd, address, size) == 0 && listen(fd, INT_MAX) == 0)
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

bool listen_on_unix(struct server *server, const struct claim *claim)
{
    mode_t mask = umask(0111);
    int fd = open_listener((const struct sockaddr *)&claim->address, sizeof claim->address);
    umask(mask);
    if (fd < 0)
        log_error("cannot listen on %s: %s", claim->address.sun_path, strerror(errno));
    return fd >= 0 && server_listen(server, fd);
}

/* On every address of the host, but for those that this machine lacks. Returns an errno value. */
static int listen_on_each(struct server *server, const struct addrinfo *found)
{
    int error = EADDRNOTAVAIL;
    for (; found; found = found->ai_next) {
        int fd = open_listener(found->ai_addr, found->ai_addrlen);
        if (fd < 0 && errno != EAFNOSUPPORT && errno != EADDRNOTAVAIL)
            return errno;
        if (fd >= 0 && !server_listen(server, fd))
            return ENOTSUP;
        if (fd >= 0)
            error = 0;
    }
    return error;
}

bool listen_on_tcp(struct server *server, const struct address *address)
{
    struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM}, *found;
    const char *host = *address->host ? address->host : NULL;
    int status = getaddrinfo(host, address->port, &hints, &found);
    int error = status == 0 ? listen_on_each(server, found) : 0;
    if (status == 0)
        freeaddrinfo(found);
    if (status || error)
        log_error("cannot listen on %s port %s: %s", host ? host : "*", address->port,
                  status ? gai_strerror(status) : strerror(error));
    else
        log_info("listening on %s port %s, with MUNGE", host ? host : "*", address->port);
    return !status && !error;
}
