/* Moves bytes between a client's socket and a session. */
#ifndef QREMAP_DAEMON_CONNECTION_H
#define QREMAP_DAEMON_CONNECTION_H

#include <stddef.h>
#include <stdint.h>

/* These take over the socket, and refuse it if its user has too many. */
void connection_open_local(int fd);
void connection_open_remote(int fd, int64_t uid, const char *already_read, size_t count);

/* Runs the event loop until each has served what has arrived. It waits for no client. */
void connections_close(void);

#endif
