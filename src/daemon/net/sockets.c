/* Binds the Unix socket without taking another daemon's, and the TCP sockets. */
#include "daemon/net/sockets.h"

#include <netdb.h>
#include <sys/file.h>

#include "base/folders.h"
#include "daemon/net/connection.h"
#include "daemon/net/credential.h"
#include "daemon/net/handshake.h"
#include "daemon/net/listeners.h"
#include "daemon/systemd.h"
#include "daemon/util.h"
#include "store/runs/files.h"

static int activated; /* how many sockets systemd has passed */
static struct sockaddr_un own_address = {.sun_family = AF_UNIX};
static char lock_path[sizeof own_address + sizeof ".lock"];
static int lock = -1;
static bool claimed;

static int socket_option(int fd, int name)
{
    int value = 0;
    getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
    return value;
}

static bool is_local(int fd)
{
    return socket_option(fd, SO_DOMAIN) == AF_UNIX;
}

static bool activated_with(bool local)
{
    for (int i = 0; i < activated; i++)
        if (is_local(SYSTEMD_FIRST_SOCKET + i) == local)
            return true;
    return false;
}

/*
 * Returns an errno value. The file that was locked may be one that its last holder has removed.
 * Where the file system has no locks, clear_path still finds a daemon that is listening.
 */
static int take_lock(void)
{
    for (;;) {
        int fd = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
        if (fd < 0)
            return errno;
        struct stat file = {0};
        bool taken = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        int error = !taken && fstat(fd, &file) == 0 ? 0 : errno;
        if (!error && file.st_nlink > 0) {
            lock = fd;
            return 0;
        }
        close(fd);
        if (error)
            return error == EWOULDBLOCK ? EADDRINUSE : error;
    }
}

int socket_probe(const struct sockaddr_un *address)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool connected = fd >= 0 && connect(fd, (const struct sockaddr *)address, sizeof *address) == 0;
    return file_close(fd, connected) ? 0 : errno;
}

/* Returns an errno value. Another program, such as systemd, may listen there without our lock. */
static int clear_path(void)
{
    struct stat file;
    if (lstat(own_address.sun_path, &file) != 0)
        return 0;
    if (!S_ISSOCK(file.st_mode))
        return EEXIST;
    int error = socket_probe(&own_address);
    if (error == ECONNREFUSED)
        return unlink(own_address.sun_path) == 0 ? 0 : errno;
    return error == 0 || error == EAGAIN ? EADDRINUSE : error;
}

static int claim(const char *path)
{
    if (!memccpy(own_address.sun_path, path, '\0', sizeof own_address.sun_path))
        return ENAMETOOLONG;
    snprintf(lock_path, sizeof lock_path, "%s.lock", own_address.sun_path);
    mode_t mask = umask(0); /* every user has to get to the socket */
    bool made = folders_make_parents(path, 0755);
    umask(mask);
    int error = made ? take_lock() : errno;
    return error ? error : clear_path();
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

int sockets_claim(const char *path)
{
    activated = systemd_sockets();
    if (activated_with(true))
        return 0;
    int error = claim(path);
    if (error)
        log_error("cannot use the socket %s: %s", path, explain(error));
    claimed = !error;
    return error;
}

void sockets_release(void)
{
    if (claimed)
        unlink(own_address.sun_path);
    if (lock >= 0) {
        unlink(lock_path);
        close(lock);
    }
}

/* The kernel cuts the backlog to its own limit. */
int socket_open_listener(const struct sockaddr *address, socklen_t size)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (address->sa_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){1}, sizeof(int));
    if (bind(fd, address, size) == 0 && listen(fd, INT_MAX) == 0)
        return fd;
    file_close(fd, false);
    return -1;
}

static bool listen_on_activated(int fd)
{
    if (socket_option(fd, SO_TYPE) != SOCK_STREAM || !socket_option(fd, SO_ACCEPTCONN)) {
        log_error("descriptor %d is not a listening stream socket", fd);
        return false;
    }
    if (!is_local(fd) && !credential_supported) {
        log_error("cannot serve TCP: this qremapd was built without MUNGE");
        return false;
    }
    listeners_add(fd, is_local(fd) ? connection_open_local : handshake_begin);
    return true;
}

/* On every address of the host, but for those that this machine lacks. Returns an errno value. */
static int listen_on_each(const struct addrinfo *found)
{
    int error = EADDRNOTAVAIL;
    for (; found; found = found->ai_next) {
        int fd = socket_open_listener(found->ai_addr, found->ai_addrlen);
        if (fd >= 0) {
            listeners_add(fd, handshake_begin);
            error = 0;
        } else if (errno != EAFNOSUPPORT && errno != EADDRNOTAVAIL) {
            return errno;
        }
    }
    return error;
}

static bool listen_on_tcp(const struct address *address)
{
    struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM}, *found;
    const char *host = *address->host ? address->host : NULL;
    int status = getaddrinfo(host, address->port, &hints, &found);
    int error = status == 0 ? listen_on_each(found) : 0;
    if (status == 0)
        freeaddrinfo(found);
    if (status || error)
        log_error("cannot listen on %s port %s: %s", host ? host : "*", address->port,
                  status ? gai_strerror(status) : strerror(error));
    else
        log_info("listening on %s port %s, with MUNGE", host ? host : "*", address->port);
    return !status && !error;
}

/* The Unix socket comes last: once it is there, the daemon is ready. */
const char *sockets_listen(const struct address *tcp)
{
    for (int i = 0; i < activated; i++)
        if (!listen_on_activated(SYSTEMD_FIRST_SOCKET + i))
            return NULL;
    if (*tcp->port && !activated_with(false) && !listen_on_tcp(tcp))
        return NULL;
    if (!claimed)
        return "systemd's socket";
    mode_t mask = umask(0111);
    int fd = socket_open_listener((const struct sockaddr *)&own_address, sizeof own_address);
    umask(mask);
    if (fd < 0) {
        log_error("cannot listen on %s: %m", own_address.sun_path);
        return NULL;
    }
    listeners_add(fd, connection_open_local);
    return own_address.sun_path;
}
