/* Paths, names, listings and copies, by calls that every cluster file system has. */
#include "store/runs/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"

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

struct path path_absolute(const char *path)
{
    char here[PATH_MAX];
    return *path != '/' && getcwd(here, sizeof here) ? path_format("%s/%s", here, path)
                                                     : path_format("%s", path);
}

struct path path_resolve(const char *path)
{
    struct path resolved = path_absolute(path);
    for (int links = 0; links < MAXSYMLINKS; links++) {
        struct path target = {""};
        if (readlink(resolved.text, target.text, sizeof target.text - 1) < 0)
            break;
        if (*target.text != '/')
            target = path_format("%s/%s", dirname(resolved.text), target.text);
        resolved = target;
    }
    return resolved;
}

struct name name_create(void)
{
    struct name name;
    uint64_t unique;
    sqlite3_randomness(sizeof unique, &unique);
    snprintf(name.text, sizeof name, "%.0f-%016" PRIx64, 1e6 * clock_date(), unique);
    return name;
}

struct name name_of(const char *file)
{
    struct name name;
    snprintf(name.text, sizeof name, "%.*s", (int)strcspn(file, "."), file);
    return name;
}

bool has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    return length >= strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
}

bool store_is_local(const char *path)
{
    static const unsigned long local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                          TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC};
    struct statfs system;
    if (statfs(path, &system) == 0)
        for (size_t i = 0; i < sizeof local / sizeof *local; i++)
            if ((unsigned long)system.f_type == local[i])
                return true;
    return false;
}

bool file_has_wal(const char *path)
{
    struct stat file;
    return stat(path_format("%s-wal", path).text, &file) == 0 && file.st_size > 0;
}

/* No pattern matches .nfsXXXX, as which NFS keeps a file that was removed while open. */
bool listing_open(struct listing *listing, const char *folder, const char *pattern)
{
    *listing = (struct listing){0};
    int count = scandir(folder, &listing->entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, listing->entries[i]->d_name, FNM_EXTMATCH | FNM_PERIOD) == 0)
            listing->entries[listing->count++] = listing->entries[i];
        else
            free(listing->entries[i]);
    }
    return count >= 0 || errno == ENOENT;
}

const char *listing_next(struct listing *listing)
{
    return listing->next < listing->count ? listing->entries[listing->next++]->d_name : NULL;
}

void listing_close(struct listing *listing)
{
    for (int i = 0; i < listing->count; i++)
        free(listing->entries[i]);
    free(listing->entries);
    *listing = (struct listing){0};
}

struct stat runs_access(const char *database)
{
    struct stat like = {.st_uid = geteuid(), .st_gid = getegid(), .st_mode = S_IRUSR | S_IWUSR};
    if (stat(database, &like) != 0)
        stat(runs_folder(database), &like);
    return like;
}

/* Only root can give a file away. The rights of one group must not go to another. */
static void share_like(int fd, const struct stat *like)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return;
    uid_t owner = geteuid() == 0 ? like->st_uid : file.st_uid;
    mode_t mode = like->st_mode & DEFFILEMODE;
    if ((owner != file.st_uid || like->st_gid != file.st_gid) &&
        fchown(fd, owner, like->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    if (S_ISDIR(file.st_mode))
        mode |= S_IRWXU | (mode & (S_IRGRP | S_IROTH)) >> 2;
    fchmod(fd, mode);
}

void runs_follow_access(const char *database)
{
    static const char *const folders[] = {".", "head", "jobs"};
    struct stat like = runs_access(database);
    int runs = open(runs_folder(database), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        int fd = openat(runs, folders[i], O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        share_like(fd, &like);
        file_close(fd, true);
    }
    file_close(runs, true);
}

bool runs_prepare(const char *database)
{
    return (access(database, W_OK) == 0 || errno == ENOENT) &&
           (access(runs_folder(database), F_OK) == 0 ||
            folder_create(runs_folder(database), runs_access(database)) || errno == EEXIST);
}

bool folder_create(const char *path, struct stat like)
{
    int fd = mkdir(path, S_IRWXU) == 0 ? open(path, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (fd >= 0)
        share_like(fd, &like);
    return file_close(fd, fd >= 0);
}

int file_create(const char *path, struct stat like)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0)
        share_like(fd, &like);
    return fd;
}

bool file_write(int fd, const char *bytes, size_t size, off_t offset)
{
    for (ssize_t count; size > 0; bytes += count, size -= (size_t)count, offset += count)
        if ((count = pwrite(fd, bytes, size, offset)) < 0)
            return false;
    return true;
}

bool file_copy(int from, const char *to, struct stat like)
{
    char chunk[1 << 16];
    int fd = file_create(to, like);
    ssize_t count = -1;
    for (off_t at = 0; fd >= 0 && (count = pread(from, chunk, sizeof chunk, at)) > 0; at += count)
        if (!file_write(fd, chunk, (size_t)count, at))
            break;
    return file_close(fd, count == 0);
}

bool file_copy_named(const char *from, const char *to, struct stat like)
{
    int fd = open(from, O_RDONLY | O_CLOEXEC);
    return file_close(fd, fd >= 0 && file_copy(fd, to, like));
}

bool file_copy_wal(const char *database, const char *copy, struct stat like)
{
    return !file_has_wal(database) || file_copy_named(path_format("%s-wal", database).text,
                                                      path_format("%s-wal", copy).text, like);
}

/* NFS tells of a failed write only now. */
bool file_close(int fd, bool result)
{
    int cause = errno;
    if (fd >= 0 && close(fd) != 0 && result)
        return false;
    errno = cause;
    return result;
}

/* Some file systems have nothing to sync in a folder, and say EINVAL. */
bool path_sync(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    return file_close(fd, fd >= 0 && (fsync(fd) == 0 || errno == EINVAL));
}

/* Root must follow no link that the database's owner has put there. */
void folder_remove(const char *folder, const char *pattern)
{
    struct listing listing = {0};
    int fd = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0)
        listing_open(&listing, folder, pattern);
    for (const char *name; (name = listing_next(&listing));)
        unlinkat(fd, name, 0);
    listing_close(&listing);
    file_close(fd, rmdir(folder));
}
