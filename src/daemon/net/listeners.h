/* Accepts clients on the listening sockets, as far as the descriptors go. */
#ifndef QREMAP_DAEMON_LISTENERS_H
#define QREMAP_DAEMON_LISTENERS_H

#include <stdint.h>

/* Takes over a listening socket. `welcome` takes over each client's socket, which does not block.
 */
void listeners_add(int fd, void (*welcome)(int fd));
void listeners_close(void);

/* How many clients' sockets may be open at once. */
uint64_t listeners_capacity(void);

/* Closes a client's socket, which makes room for another. */
void listeners_dismiss(int fd);

#endif
