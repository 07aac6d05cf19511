/* Names, listings and copies in the folder of runs. */
#include "store/runs/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/internal.h"

#define NAME_DATE "%Y%m%d-%H%M%S-"

enum { COPY_CHUNK = 1 << 30 };

struct path path_format(const char *format, ...)
{
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(path.text, sizeof path.text, format, arguments) >= sizeof path.text)
        path.text[0] = '\0';
    va_end(arguments);
    return path;
}

void run_name_create(char name[RUN_NAME_SIZE])
{
    struct timespec now;
    struct tm date;
    uint64_t unique;
    clock_gettime(CLOCK_REALTIME, &now);
    sqlite3_randomness(sizeof unique, &unique);
    size_t used = strftime(name, RUN_NAME_SIZE, NAME_DATE, gmtime_r(&now.tv_sec, &date));
    snprintf(name + used, RUN_NAME_SIZE - used, "%06ld-%010" PRIx64, now.tv_nsec / 1000,
             unique >> 24);
}

void run_name_of(const char *file, char name[RUN_NAME_SIZE])
{
    snprintf(name, RUN_NAME_SIZE, "%.*s", (int)strcspn(file, "."), file);
}

time_t run_name_date(const char *name)
{
    struct tm date = {0};
    return strptime(name, NAME_DATE, &date) ? timegm(&date) : 0;
}

/* NFS keeps a file that was removed while open as .nfsXXXX. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

bool listing_open(struct listing *listing, const char *folder)
{
    *listing = (struct listing){0};
    listing->count = scandir(folder, &listing->entries, is_visible, alphasort);
    return listing->count >= 0;
}

bool has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    return length >= strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
}

const char *listing_next(struct listing *listing, const char *suffix)
{
    while (listing->next < listing->count) {
        const char *name = listing->entries[listing->next++]->d_name;
        if (has_suffix(name, suffix))
            return name;
    }
    return NULL;
}

void listing_close(struct listing *listing)
{
    for (int i = 0; i < listing->count; i++)
        free(listing->entries[i]);
    free(listing->entries);
    *listing = (struct listing){0};
}

/* A folder can be renamed over an empty one, and over no other. */
int folder_install(const char *database, const char *name, const char *file)
{
    char unique[RUN_NAME_SIZE];
    run_name_create(unique);
    struct path folder = path_format("%s", runs_file(database, unique, NEW_SUFFIX));
    struct path inside = path_format("%s/%s", folder.text, file);
    if (mkdir(folder.text, S_IRWXU) != 0)
        return -1;
    int fd = open(inside.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0 && rename(folder.text, runs_file(database, name, "")) == 0)
        return fd;
    int cause = errno == EEXIST ? ENOTEMPTY : errno;
    if (fd >= 0)
        close(fd);
    unlink(inside.text);
    rmdir(folder.text);
    errno = cause;
    return -1;
}

void folder_clear(const char *folder)
{
    struct listing listing;
    listing_open(&listing, folder);
    for (const char *name; (name = listing_next(&listing, ""));)
        unlink(path_format("%s/%s", folder, name).text);
    listing_close(&listing);
}

static bool close_keeping_errno(int fd, bool result)
{
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
    return result;
}

/* Some file systems have nothing to sync in a folder, and say EINVAL. */
bool folder_sync(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return close_keeping_errno(fd, fd >= 0 && (fsync(fd) == 0 || errno == EINVAL));
}

bool folder_is_local(const char *folder)
{
    int fd = open(folder, O_PATH | O_CLOEXEC);
    return close_keeping_errno(fd, fd >= 0 && store_is_local(fd));
}

bool file_copy(int from, int to)
{
    ssize_t copied = 1;
    for (off_t offset = 0; copied > 0;)
        copied = sendfile(to, from, &offset, COPY_CHUNK);
    return copied == 0;
}

enum store_status version_open(const char *database, int *fd, char error[STORE_ERROR_SIZE])
{
    /* Opening the folder makes an NFS client check what it remembers of the names in it. */
    struct path folder = path_format("%s", database);
    close_keeping_errno(open(dirname(folder.text), O_RDONLY | O_DIRECTORY | O_CLOEXEC), true);
    *fd = open(database, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (*fd < 0)
        return errno == ENOENT ? STORE_OK : store_explain(error, STORE_FAILED, strerror(errno));
    enum store_status status = store_recognise_file(*fd, error);
    if (status == STORE_OK && store_lock_file(*fd, F_RDLCK, error) == STORE_IN_USE)
        status = STORE_IN_USE;
    if (status != STORE_OK) {
        close(*fd);
        *fd = -1;
    }
    return status;
}

bool version_copy_wal(const char *database, const char *copy)
{
    int from = open(path_format("%s-wal", database).text, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return errno == ENOENT;
    int to = open(path_format("%s-wal", copy).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  S_IRUSR | S_IWUSR);
    return close_keeping_errno(from, close_keeping_errno(to, to >= 0 && file_copy(from, to)));
}
