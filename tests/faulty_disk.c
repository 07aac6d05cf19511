/*
 * A faulty disk, preloaded into qremapd. SQLite writes with pwrite and flushes with fdatasync or
 * fsync. Before each, this reads the symbolic link $QREMAP_TEST_DISK, whose target names the fault:
 *
 *   full, write-error   writes fail with ENOSPC or EIO
 *   flush-error         flushes fail with EIO
 *   hung                flushes wait until the fault changes
 *   kill N              the Nth write from now is cut in half and the process is killed
 */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct fault {
    char name[32];
};

static struct fault current_fault(void)
{
    struct fault fault = {""};
    const char *link = getenv("QREMAP_TEST_DISK");
    if (!link || readlink(link, fault.name, sizeof fault.name - 1) < 0)
        fault.name[0] = '\0';
    return fault;
}

static bool fault_is(const char *name)
{
    struct fault fault = current_fault();
    return strcmp(fault.name, name) == 0;
}

static bool is_last_write(void)
{
    static atomic_long writes;
    struct fault fault = current_fault();
    return strncmp(fault.name, "kill ", 5) == 0 && ++writes >= strtol(fault.name + 5, NULL, 10);
}

static int fail_with(int error)
{
    errno = error;
    return -1;
}

static int flush(long call, int fd)
{
    while (fault_is("hung"))
        usleep(10000);
    return fault_is("flush-error") ? fail_with(EIO) : (int)syscall(call, fd);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
    if (fault_is("full"))
        return fail_with(ENOSPC);
    if (fault_is("write-error"))
        return fail_with(EIO);
    bool last = is_last_write();
    ssize_t written = syscall(SYS_pwrite64, fd, bytes, last ? size / 2 : size, offset);
    if (last)
        kill(getpid(), SIGKILL);
    return written;
}

int fdatasync(int fd)
{
    return flush(SYS_fdatasync, fd);
}

int fsync(int fd)
{
    return flush(SYS_fsync, fd);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
