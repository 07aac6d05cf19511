/* The one place that calls libsystemd. */
#include "daemon/systemd.h"

#ifdef HAVE_SYSTEMD
#include <systemd/sd-daemon.h>

#include "daemon/util.h"

_Static_assert(SYSTEMD_FIRST_SOCKET == SD_LISTEN_FDS_START, "as sd_listen_fds(3) says");

int systemd_sockets(void)
{
    int count = sd_listen_fds(1);
    return count > 0 ? count : 0;
}

void systemd_notify(const char *state)
{
    sd_notify(0, state);
}

static void feed_watchdog(evutil_socket_t fd, short what, void *argument)
{
    (void)fd, (void)what, (void)argument;
    systemd_notify("WATCHDOG=1");
}

void systemd_start_watchdog(struct event_base *base)
{
    uint64_t microseconds;
    if (sd_watchdog_enabled(0, &microseconds) > 0)
        timer_start(must(event_new(base, -1, EV_PERSIST, feed_watchdog, NULL)),
                    (long)(microseconds / 2000));
}
#else
int systemd_sockets(void)
{
    return 0;
}

void systemd_notify(const char *state)
{
    (void)state;
}

void systemd_start_watchdog(struct event_base *base)
{
    (void)base;
}
#endif
