/* Lets a TCP client in once MUNGE has vouched for it: see docs/protocol.md. */
#ifndef QREMAP_DAEMON_HANDSHAKE_H
#define QREMAP_DAEMON_HANDSHAKE_H

/* Takes over a new client's socket. */
void handshake_begin(int fd);

/* Turns away those who are not yet in. */
void handshakes_close(void);

#endif
