/* Preloaded into qremapd, makes every file seem to be on NFS. */
#include <linux/magic.h>
#include <sys/vfs.h>

int fstatfs(int fildes, struct statfs *buf)
{
    (void)fildes;
    *buf = (struct statfs){.f_type = NFS_SUPER_MAGIC};
    return 0;
}
