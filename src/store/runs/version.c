/* Finds the current version, and never takes a missing one for an empty one. */
#include "store/runs/version.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>

#include "base/folders.h"
#include "store/internal.h"
#include "store/runs/cell.h"
#include "store/runs/format_1.h"
#include "store/runs/replay.h"

/* "" if there is none. A merge of format 2 that removed the file had finished its draft. */
static struct path spare_path(const char *database, const char *head, bool missing)
{
    struct path draft;
    if (*head)
        return runs_path(database, head, ".spare");
    if (missing && cell_read(database, FORMAT_2_DRAFTS, &draft) && *draft.text)
        return path_format("%s/%s", runs_file(database, FORMAT_2_DRAFTS, ""), draft.text);
    return (struct path){""};
}

static bool open_file(struct version *version, const char *path)
{
    file_close(version->fd, true);
    version->path = path_format("%s", path);
    version->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    return version->fd >= 0 && fstat(version->fd, &version->file) == 0;
}

static bool open_current(struct version *version, const char *database)
{
    struct path head, folder = path_format("%s", database);
    if (!cell_read(database, HEAD, &head))
        return false;
    /* Opening the folder makes an NFS client check what it remembers of the names in it. */
    file_close(open(dirname(folder.text), O_DIRECTORY | O_CLOEXEC), true);
    bool found = open_file(version, database);
    if (!found && errno != ENOENT)
        return false;
    const struct stat file = found ? version->file : (struct stat){0};
    snprintf(version->identity.text, sizeof version->identity, ".%jx-%jx-%lx",
             (uintmax_t)file.st_ino, (uintmax_t)file.st_mtime, file.st_mtim.tv_nsec);
    if (file.st_size > 0 && !has_suffix(head.text, version->identity.text))
        return true;
    struct path spare = spare_path(database, head.text, !found);
    errno = ENOENT;
    return *spare.text ? open_file(version, spare.text) : found;
}

/*
 * NFS does not keep a replaced file for those who have it open on other hosts. It does keep a
 * further link that this host has opened and removed, for just as long as it stays open.
 */
static bool pin(struct version *version, const char *database)
{
    if (store_is_local(version->path.text) || access(runs_folder(database), W_OK) != 0)
        return true;
    struct path link = runs_path(database, name_create().text, ".pin");
    if (linkat(AT_FDCWD, path_format("/proc/self/fd/%d", version->fd).text, AT_FDCWD, link.text,
               AT_SYMLINK_FOLLOW) != 0)
        return errno != ENOENT && errno != ESTALE;
    close(version->fd);
    if ((version->fd = open(link.text, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)) >= 0)
        unlink(link.text);
    return version->fd >= 0;
}

/* The logs come first, because a merge removes one only once it is in the file. */
void version_open(struct version *version, const char *database, bool only_taken,
                  struct store *copy)
{
    for (int attempt = 1; !copy->failure; attempt++) {
        version_close(version);
        if (logs_read(&version->logs, database, only_taken) && open_current(version, database) &&
            pin(version, database))
            break;
        if (store_require(copy, errno == ENOENT || errno == ESTALE) && attempt == ATTEMPTS)
            store_fail(copy, STORE_FAILED,
                       "it is missing, with its spare copy; put a backup in its place, "
                       "or remove its .runs folder to start afresh");
    }
    store_lock_file(copy, version->fd, F_RDLCK);
    /* Such a file is half written, and its journal would corrupt the next version. */
    if (access(path_format("%s-journal", database).text, F_OK) == 0)
        store_fail(copy, STORE_FAILED, "a change to it was cut short; start qremapd on it once");
}

void version_close(struct version *version)
{
    logs_free(&version->logs);
    file_close(version->fd, true);
    version->fd = -1;
}

void version_replay(struct version *version, const char *database, struct store *copy)
{
    struct logs *logs = &version->logs;
    for (int i = 0; i < logs->files.count; i++) {
        const char *name = logs->files.entries[i]->d_name;
        if (has_suffix(name, ".claim"))
            logs->damaged[i] = !format_1_replay(copy, database, name_of(name));
    }
    replay_changes(copy, &logs->changes);
}

bool version_is_displaced(const char *database)
{
    struct stat file;
    struct path head;
    bool missing = stat(database, &file) != 0;
    if (missing ? errno != ENOENT : file.st_size > 0)
        return false;
    return !cell_read(database, HEAD, &head) || *spare_path(database, head.text, missing).text;
}

bool version_exists(const char *database)
{
    return access(database, F_OK) == 0 || errno != ENOENT || version_is_displaced(database);
}

bool version_create(const char *database)
{
    if (version_exists(database))
        return true;
    int fd =
        folders_make_parents(database, S_IRWXU) ? file_create(database, runs_access(database)) : -1;
    return file_close(fd, fd >= 0 || errno == EEXIST);
}
