/*
 * The process behind `run` that does all the work on files, so that none of it can hold up or fail
 * the user's command.
 */
#ifndef QREMAP_CTL_RUN_MONITOR_H
#define QREMAP_CTL_RUN_MONITOR_H

#include <sys/types.h>

#include "ctl/run/private_daemon.h"

struct monitor {
    pid_t pid;
    int line; /* closes when either side dies, and the monitor then saves and ends */
};

/* Has the daemon started on a database (NULL: the user's own), and waits a bounded time for it. */
bool monitor_start(struct monitor *monitor, struct private_daemon *daemon, const char *database);

/* Has everything saved, and waits a bounded time for that. */
void monitor_finish(const struct monitor *monitor);

#endif
