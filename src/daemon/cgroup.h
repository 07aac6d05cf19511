/* The memory limits of this process's control group and of its parents. Any thread. */
#ifndef QREMAP_DAEMON_CGROUP_H
#define QREMAP_DAEMON_CGROUP_H

#include <stdint.h>

/* The least of each over those groups, in bytes. UINT64_MAX without a limit. */
struct cgroup_memory {
    uint64_t limit;
    uint64_t room; /* what the group's processes, ours or not, have left of it */
};

struct cgroup_memory cgroup_memory(void);

#endif
