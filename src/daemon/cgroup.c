/* Reads cgroups of version 1 and 2, where systemd, Slurm and containers mount them. */
#include "daemon/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NO_LIMIT (UINT64_C(1) << 62) /* version 1 says a little less than 2^63 */

static const struct hierarchy {
    const char *controller; /* as it stands between the number and the path in /proc/self/cgroup */
    const char *mount;
    const char *limits[3];
    const char *used[7]; /* in memory.stat: not the file cache, which gives way */
} hierarchies[] = {
    {":memory:", "/sys/fs/cgroup/memory", {"memory.limit_in_bytes"}, {"total_rss", "total_shmem"}},
    {"::",
     "/sys/fs/cgroup",
     {"memory.max", "memory.high"},
     {"anon", "shmem", "sock", "kernel_stack", "pagetables", "slab_unreclaimable"}},
    {0},
};

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

static uint64_t read_limit(const char *folder, const char *name)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return NO_LIMIT;
    char text[32], *end = text;
    uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, &end, 10) : 0;
    fclose(file);
    return end > text ? limit : NO_LIMIT;
}

static uint64_t read_used(const char *folder, const char *const *keys)
{
    FILE *file = open_in(folder, "memory.stat");
    if (!file)
        return 0;
    uint64_t used = 0;
    for (char key[64], bytes[32]; fscanf(file, "%63s %31s", key, bytes) == 2;)
        for (size_t i = 0; keys[i]; i++)
            used += strcmp(key, keys[i]) == 0 ? strtoull(bytes, NULL, 10) : 0;
    fclose(file);
    return used;
}

/* A container may see only the path's end, as the mount itself: so missing folders are fine. */
static void add_groups(struct cgroup_memory *memory, const struct hierarchy *hierarchy,
                       const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%.*s", hierarchy->mount, (int)strcspn(path, "\n"), path);
    for (; strlen(folder) >= strlen(hierarchy->mount); *strrchr(folder, '/') = '\0') {
        for (const char *const *name = hierarchy->limits; *name; name++) {
            uint64_t limit = read_limit(folder, *name);
            if (limit >= NO_LIMIT)
                continue;
            uint64_t used = read_used(folder, hierarchy->used);
            memory->limit = MIN(memory->limit, limit);
            memory->room = MIN(memory->room, limit - MIN(used, limit));
        }
    }
}

struct cgroup_memory cgroup_memory(void)
{
    struct cgroup_memory memory = {UINT64_MAX, UINT64_MAX};
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return memory;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        const char *rest = line + strspn(line, "0123456789");
        for (const struct hierarchy *each = hierarchies; each->mount; each++)
            if (strncmp(rest, each->controller, strlen(each->controller)) == 0)
                add_groups(&memory, each, rest + strlen(each->controller));
    }
    fclose(groups);
    return memory;
}
