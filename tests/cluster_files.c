/*
 * Preloaded, makes a process see the file system as a node of a cluster may.
 *
 *   QREMAP_TEST_LOCKS=local      no lock is seen by another process
 *   QREMAP_TEST_LOCKS=no-flock   flock is not supported
 *   QREMAP_TEST_HALT="SIGNAL N"  the process gets that signal before its Nth change to the names
 *                                in a folder of runs
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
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
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int unlink(const char *path)
{
    count_change(path);
    return unlinkat(AT_FDCWD, path, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
