/* The one place that calls libsystemd. */
#include "daemon/systemd.h"

#include "daemon/util.h"

#ifdef HAVE_SYSTEMD
#include <systemd/sd-daemon.h>
_Static_assert(SYSTEMD_FIRST_SOCKET == SD_LISTEN_FDS_START, "as sd_listen_fds(3) says");
#else /* what libsystemd does where systemd is not running */
#define sd_listen_fds(unset) 0
#define sd_notify(unset, state) (void)(state)
#define sd_watchdog_enabled(unset, microseconds) 0
#endif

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
    uint64_t microseconds = 0;
    if (sd_watchdog_enabled(0, &microseconds) > 0)
        timer_start(must(event_new(base, -1, EV_PERSIST, feed_watchdog, NULL)),
                    (long)(microseconds / 2000));
}
