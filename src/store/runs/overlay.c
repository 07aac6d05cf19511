/* The file starts as one hole. SQLite's own VFS does all but read what was never written. */
#include "store/runs/overlay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/internal.h"

enum { SMALLEST_PAGE = 512 };

/* SQLite's file methods take no context. */
static struct {
    char path[PATH_MAX]; /* as SQLite spells it */
    int original;
    int64_t size;
    atomic_bool *written; /* by SMALLEST_PAGE: SQLite writes whole pages, and reads within one */
    sqlite3_vfs *plain_vfs;
    sqlite3_vfs vfs;
    const sqlite3_io_methods *plain_methods;
    sqlite3_io_methods methods;
} overlay;

static int read_page(sqlite3_file *file, void *bytes, int count, sqlite3_int64 offset)
{
    if (offset >= overlay.size || overlay.written[offset / SMALLEST_PAGE])
        return overlay.plain_methods->xRead(file, bytes, count, offset);
    ssize_t found = pread(overlay.original, bytes, (size_t)count, offset);
    if (found < 0)
        return SQLITE_IOERR_READ;
    memset((char *)bytes + found, 0, (size_t)(count - found));
    return found == count ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int write_page(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset)
{
    int code = overlay.plain_methods->xWrite(file, bytes, count, offset);
    for (int64_t at = offset; !code && at < offset + count && at < overlay.size;
         at += SMALLEST_PAGE)
        overlay.written[at / SMALLEST_PAGE] = true;
    return code;
}

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *result)
{
    (void)vfs;
    int code = overlay.plain_vfs->xOpen(overlay.plain_vfs, path, file, flags, result);
    if (code != SQLITE_OK || !path || strcmp(path, overlay.path) != 0)
        return code;
    if (!overlay.plain_methods) { /* the writer comes first, before any thread */
        overlay.plain_methods = file->pMethods;
        overlay.methods = *file->pMethods;
        overlay.methods.iVersion = 2; /* version 3 would map the hole into memory */
        overlay.methods.xRead = read_page;
        overlay.methods.xWrite = write_page;
    }
    file->pMethods = &overlay.methods;
    return code;
}

const char *overlay_create(const char *path, int original)
{
    struct stat file = {0};
    if (original >= 0 && fstat(original, &file) != 0)
        return NULL;
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0 || close(fd) != 0 || truncate(path, file.st_size) != 0)
        return NULL;
    overlay.original = original;
    overlay.size = file.st_size;
    overlay.written = calloc((size_t)file.st_size / SMALLEST_PAGE + 1, sizeof *overlay.written);
    overlay.plain_vfs = sqlite3_vfs_find(EXCLUSIVE_VFS);
    if (!overlay.written || !overlay.plain_vfs) {
        errno = ENOMEM;
        return NULL;
    }
    overlay.plain_vfs->xFullPathname(overlay.plain_vfs, path, sizeof overlay.path, overlay.path);
    overlay.vfs = *overlay.plain_vfs;
    overlay.vfs.zName = "qremap-overlay";
    overlay.vfs.xOpen = open_file;
    sqlite3_vfs_register(&overlay.vfs, false);
    return overlay.vfs.zName;
}

void overlay_destroy(void)
{
    sqlite3_vfs_unregister(&overlay.vfs);
    free(overlay.written);
    memset(&overlay, 0, sizeof overlay);
}
