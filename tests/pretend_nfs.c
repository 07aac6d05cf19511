/* Preloaded into qremapd, makes every file seem to be on NFS. */
#include <linux/magic.h>
#include <sys/vfs.h>

int statfs(const char *file, struct statfs *buf)
{
    (void)file;
    *buf = (struct statfs){.f_type = NFS_SUPER_MAGIC};
    return 0;
}
