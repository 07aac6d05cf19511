/* Talks to systemd. Without it, or in a build without libsystemd, all this does nothing. */
#ifndef QREMAP_DAEMON_SYSTEMD_H
#define QREMAP_DAEMON_SYSTEMD_H

#include <event2/event.h>

enum { SYSTEMD_FIRST_SOCKET = 3 };

/* How many listening sockets were passed in, numbered from SYSTEMD_FIRST_SOCKET. */
int systemd_sockets(void);

/* A state of sd_notify(3), such as "READY=1". */
void systemd_notify(const char *state);

/* Feeds the watchdog, if there is one, from the event loop. */
void systemd_start_watchdog(struct event_base *base);

#endif
