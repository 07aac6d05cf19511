/* Writes output so that nobody ever reads half a file, and a failure keeps the old one. */
#include "ctl/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/runs/files.h"

static bool write_all(FILE *out, const char *data, size_t size)
{
    return fwrite(data, 1, size, out) == size && fflush(out) == 0;
}

static bool write_in_place(const char *path, const char *data, size_t size)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return false;
    bool written = write_all(out, data, size);
    return fclose(out) == 0 && written;
}

static bool replace(const char *path, mode_t mode, const char *data, size_t size)
{
    struct path draft = path_format("%s.XXXXXX", path);
    int fd = mkostemp(draft.text, O_CLOEXEC);
    if (fd < 0)
        return false;
    bool done = file_write(fd, data, size, 0) && fchmod(fd, mode) == 0 && fsync(fd) == 0 &&
                rename(draft.text, path) == 0;
    int cause = errno;
    if (done)
        path_sync(dirname(draft.text)); /* the file is whole even if this fails */
    else
        unlink(draft.text);
    close(fd);
    errno = cause;
    return done;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

bool output_file_write(const char *path, bool owner_only, const char *data, size_t size)
{
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return write_all(stdout, data, size);

    mode_t allowed = owner_only ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    struct stat old;
    if (stat(path, &old) != 0)
        return replace(path, new_file_mode() & allowed, data, size);
    if (!S_ISREG(old.st_mode))
        return write_in_place(path, data, size);
    char target[PATH_MAX];
    return realpath(path, target) && replace(target, old.st_mode & allowed, data, size);
}
