/* mkdir -p. These return false with errno set, and the umask applies to `mode`. */
#ifndef QREMAP_BASE_FOLDERS_H
#define QREMAP_BASE_FOLDERS_H

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Some file systems refuse mkdir with another error than EEXIST although the folder is there. */
static inline bool folders_make_one(const char *path, mode_t mode)
{
    return access(path, F_OK) == 0 || mkdir(path, mode) == 0 || errno == EEXIST;
}

/* The folders that lead to a file. */
static inline bool folders_make_parents(const char *path, mode_t mode)
{
    char *copy = strdup(path);
    bool made = copy != NULL;
    for (char *slash = copy; made && *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        made = folders_make_one(copy, mode);
    }
    int error = errno;
    free(copy);
    errno = error;
    return made;
}

#endif
