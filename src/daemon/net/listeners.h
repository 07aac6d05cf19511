/* Accepts clients on the listening sockets, as far as the descriptors go. */
#ifndef QREMAP_DAEMON_LISTENERS_H
#define QREMAP_DAEMON_LISTENERS_H

/* Takes over a listening socket. `welcome` takes over each client's non-blocking socket. */
void listeners_add(int fd, void (*welcome)(int fd));
void listeners_close(void);

/* Closes a client's socket, which makes room for another. */
void listeners_dismiss(int fd);

#endif
