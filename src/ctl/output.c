/* Writes output so that nobody ever reads half a file, and a failure keeps the old one. */
#include "ctl/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "ctl/arguments.h"
#include "ctl/link.h"

static FILE *standard_output;
static char *held;
static size_t held_size, held_room;

/* Not open_memstream, which leaves no error on the stream when it runs out of memory. */
static ssize_t hold(void *unused, const char *bytes, size_t size)
{
    (void)unused;
    held = memory_reserve(held, held_size + size, &held_room, 1);
    memcpy(held + held_size, bytes, size);
    held_size += size;
    return (ssize_t)size;
}

void output_hold(void)
{
    standard_output = stdout; /* which glibc lets us assign */
    stdout = memory_check(fopencookie(NULL, "w", (cookie_io_functions_t){.write = hold}));
}

/* Replacing the file under the daemon would lose all that it saves afterwards. */
static bool is_served(const char *path)
{
    json_auto_t *status = link_call("status", NULL);
    struct stat served, target;
    return stat(member_text(status, "store.path"), &served) == 0 && stat(path, &target) == 0 &&
           served.st_dev == target.st_dev && served.st_ino == target.st_ino;
}

static bool write_and_close(FILE *out)
{
    return out && (!held || fwrite(held, held_size, 1, out) == 1) && fclose(out) == 0;
}

static bool replace(const char *path, mode_t mode)
{
    struct path draft = path_format("%s.XXXXXX", path);
    int fd = mkostemp(draft.text, O_CLOEXEC);
    if (fd < 0)
        return false;
    mode &= arguments.private_output ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    bool done = file_write(fd, held, held_size, 0) && fchmod(fd, mode) == 0 && fsync(fd) == 0 &&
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

static bool write_to(const char *path)
{
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return write_and_close(standard_output);
    struct stat old;
    if (stat(path, &old) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return replace(path, ~mask);
    }
    if (!S_ISREG(old.st_mode))
        return write_and_close(fopen(path, "we"));
    char target[PATH_MAX];
    return realpath(path, target) && replace(target, old.st_mode);
}

void output_release(void)
{
    const char *path = arguments.output;
    if (path && is_served(path))
        fatal_usage("%s is the database itself; name another file", path);
    if (!link_close())
        quick_exit(CTL_UNHEALTHY);
    fflush(stdout);
    if (!write_to(path))
        fatal("cannot write %s: %s", path ? path : "the output", strerror(errno));
}
