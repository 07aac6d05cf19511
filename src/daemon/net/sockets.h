/* The daemon's listening sockets, from systemd or else its own. Failures are logged. */
#ifndef QREMAP_DAEMON_SOCKETS_H
#define QREMAP_DAEMON_SOCKETS_H

#include <sys/socket.h>
#include <sys/un.h>

#include "base/address.h"

/*
 * Unless systemd has passed a Unix socket, reserves this path by a lock on a file beside it, and
 * removes a socket that a dead daemon left there. Returns an errno value: EADDRINUSE if it is
 * taken.
 */
int sockets_claim(const char *path);
void sockets_release(void);

/* Any user may connect. Returns what to call the Unix socket, or NULL on failure. */
const char *sockets_listen(const struct address *tcp);

/* A listening socket, or -1 with errno set. */
int socket_open_listener(const struct sockaddr *address, socklen_t size);

/* The errno value of connecting: ECONNREFUSED if the socket's daemon is dead. */
int socket_probe(const struct sockaddr_un *address);

#endif
