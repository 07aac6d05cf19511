/* A file that is opened while descriptor 1 or 2 is closed would get what is printed there. */
#ifndef QREMAP_BASE_DESCRIPTORS_H
#define QREMAP_BASE_DESCRIPTORS_H

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/*
 * For the start of a program: fills those of descriptors 0 to 2 that are closed. Reading and
 * writing them still fails with EBADF, and a program that is exec'd finds them closed.
 */
static inline void descriptors_occupy_standard(void)
{
    int fd;
    while ((fd = open("/", O_PATH | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

/*
 * For a library, which must leave its host's descriptors as they are: moves a new descriptor above
 * 2 if need be. Passes -1 on, and returns it with errno set if none is free.
 */
static inline int descriptors_avoid_standard(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int error = errno;
    close(fd);
    errno = error;
    return moved;
}

#endif
