/* Compare-and-swap for hosts that share only a file system. */
#include "store/runs/cell.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define JOBS "jobs"

bool cell_read(const char *database, const char *cell, struct path *value)
{
    struct listing listing;
    bool readable = listing_open(&listing, runs_file(database, cell, ""), "*");
    *value = path_format("%s", listing.count ? listing.entries[0]->d_name : "");
    listing_close(&listing);
    return readable;
}

/* No folder can be renamed over one that has a file in it. */
static bool install(const char *database, const char *folder, const char *value)
{
    struct path draft = runs_path(database, name_create().text, ".new");
    int fd = folder_create(draft.text, runs_access(database))
                 ? file_create(path_format("%s/%s", draft.text, value).text, runs_access(database))
                 : -1;
    if (file_close(fd, fd >= 0) && rename(draft.text, folder) == 0)
        return true;
    int cause = errno == ENOTEMPTY || errno == EEXIST ? EAGAIN : errno;
    folder_remove(draft.text, "*");
    errno = cause;
    return false;
}

bool cell_swap(const char *database, const char *cell, const char *from, const char *to)
{
    struct path folder = runs_path(database, cell, "");
    if (!*from)
        return install(database, folder.text, to);
    if (rename(path_format("%s/%s", folder.text, from).text,
               path_format("%s/%s", folder.text, to).text) == 0)
        return true;
    errno = errno == ENOENT || errno == ESTALE ? EAGAIN : errno;
    return false;
}

int64_t cell_number(const char *value)
{
    int64_t number = strtoll(value, NULL, 10);
    return number < INT64_MAX ? number : 0;
}

int64_t cell_next_job(const char *database, int64_t last)
{
    struct path value;
    for (int attempt = 0; attempt < ATTEMPTS && cell_read(database, JOBS, &value); attempt++) {
        int64_t next = MAX(cell_number(value.text), last) + 1;
        if (cell_swap(database, JOBS, value.text,
                      path_format("%" PRId64 ".%s", next, name_create().text).text))
            return next;
        if (errno != EAGAIN)
            break;
    }
    return last + 1;
}
