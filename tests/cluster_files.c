/*
 * Preloaded, makes a process see the file system as a node of a cluster may.
 *
 *   QREMAP_TEST_LOCKS=local      no lock is seen by another process
 *   QREMAP_TEST_LOCKS=no-flock   flock is not supported
 *   QREMAP_TEST_HALT="SIGNAL N"  the process gets that signal before its Nth change to the names
 *                                in a folder of runs
 *   QREMAP_TEST_REFUSE=...       any of these fail: renaming a folder over another ("folder"), or
 *                                an open file into another folder ("open"), and "sendfile"
 *   QREMAP_TEST_SLOW=SECONDS     the date is this far behind
 *   QREMAP_TEST_OVERLOOK=1       the first listing with two taken logs lacks one, as if that had
 * come while the folder was being read
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static bool locks_are(const char *kind)
{
    const char *setting = getenv("QREMAP_TEST_LOCKS");
    return setting && strcmp(setting, kind) == 0;
}

static void count_change(const char *path)
{
    static long changes;
    const char *setting = getenv("QREMAP_TEST_HALT");
    if (!setting || !strstr(path, ".runs/"))
        return;
    char *rest;
    int number = (int)strtol(setting, &rest, 10);
    if (++changes == strtol(rest, NULL, 10))
        kill(getpid(), number);
}

static bool refuses(const char *call)
{
    const char *setting = getenv("QREMAP_TEST_REFUSE");
    return setting && strstr(setting, call);
}

static bool is_open(const char *path)
{
    struct stat file, other;
    for (int fd = 0; fd < 256 && stat(path, &file) == 0; fd++)
        if (fstat(fd, &other) == 0 && other.st_ino == file.st_ino && other.st_dev == file.st_dev)
            return true;
    return false;
}

static bool in_one_folder(const char *first, const char *second)
{
    long length = strrchr(first, '/') - first;
    return strrchr(second, '/') - second == length && strncmp(first, second, (size_t)length) == 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int flock(int fd, int operation)
{
    if (locks_are("no-flock")) {
        errno = ENOSYS;
        return -1;
    }
    return locks_are("local") ? 0 : (int)syscall(SYS_flock, fd, operation);
}

/* Programs and libraries call this by either of two names. */
static int control(int fd, int command, va_list arguments)
{
    struct flock *lock = va_arg(arguments, void *);
    switch (locks_are("local") ? command : -1) {
    case F_GETLK:
    case F_OFD_GETLK:
        lock->l_type = F_UNLCK;
        return 0;
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_SETLK:
    case F_OFD_SETLKW:
        return 0;
    default:
        return (int)syscall(SYS_fcntl, fd, command, lock);
    }
}

#define DEFINE_CONTROL(name)                                                                       \
    int name(int fd, int command, ...)                                                             \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, command);                                                              \
        int result = control(fd, command, arguments);                                              \
        va_end(arguments);                                                                         \
        return result;                                                                             \
    }

DEFINE_CONTROL(fcntl)
DEFINE_CONTROL(fcntl64)

int rename(const char *from, const char *to)
{
    count_change(from);
    struct stat file;
    if (refuses("folder") && stat(to, &file) == 0 && S_ISDIR(file.st_mode))
        errno = EEXIST;
    else if (refuses("open") && is_open(from) && !in_one_folder(from, to))
        errno = EBUSY;
    else
        return renameat(AT_FDCWD, from, AT_FDCWD, to);
    return -1;
}

ssize_t sendfile(int to, int from, off_t *offset, size_t count)
{
    errno = EINVAL;
    return refuses("sendfile") ? -1 : syscall(SYS_sendfile, to, from, offset, count);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    const char *setting = clock == CLOCK_REALTIME ? getenv("QREMAP_TEST_SLOW") : NULL;
    now->tv_sec -= setting ? strtol(setting, NULL, 10) : 0;
    return result;
}

int scandir(const char *folder, struct dirent ***entries, int (*filter)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **))
{
    static bool overlooked;
    int count = scandirat(AT_FDCWD, folder, entries, filter, compare);
    for (int i = 1; i < count && getenv("QREMAP_TEST_OVERLOOK") && !overlooked; i++)
        if ((overlooked = strstr((*entries)[i - 1]->d_name, ".taken") &&
                          strstr((*entries)[i]->d_name, ".taken")))
            *strrchr((*entries)[i - 1]->d_name, '.') = '-';
    return count;
}

int unlink(const char *path)
{
    count_change(path);
    return unlinkat(AT_FDCWD, path, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
