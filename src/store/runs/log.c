/* Appends to a log, takes logs away, and reads them. */
#include "store/runs/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TAKEN "*.@(taken|claim)" /* see format_1.h for claims */

/* No name is used twice, since an NFS client may remember it for the earlier file. */
static bool start_log(struct log *log, const char *database, const char *writer)
{
    log->path = path_format("%s.%s.log", runs_file(database, writer, ""), name_create().text);
    log->size = 0;
    log->fd = runs_prepare(database) ? file_create(log->path.text, runs_access(database)) : -1;
    return log->fd >= 0;
}

/*
 * A merge reads a log after it has taken it. So if the log still has its name after a write, no
 * merge has missed that write. The test is an exclusive create, which no client answers from a
 * cache.
 */
bool log_append(struct log *log, const char *database, const char *writer, const char *bytes,
                size_t size)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (log->fd < 0 && !start_log(log, database, writer))
            return false;
        bool written = file_write(log->fd, bytes, size, log->size) && fdatasync(log->fd) == 0 &&
                       (log->size > 0 || path_sync(runs_folder(database)));
        int cause = errno;
        int probe = open(log->path.text, O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
        if (probe < 0 && errno == EEXIST) {
            log->size += written ? (off_t)size : 0;
            errno = cause;
            return written;
        }
        log_close(log);
        if (!file_close(probe, probe >= 0))
            return false;
        unlink(log->path.text);
    }
    errno = EAGAIN;
    return false;
}

void log_close(struct log *log)
{
    file_close(log->fd, true);
    log->fd = -1;
}

bool logs_take(const char *database)
{
    struct listing listing;
    bool taken = listing_open(&listing, runs_folder(database), "*.log");
    for (const char *file; (file = listing_next(&listing));) {
        struct path name = path_format("%s.%s", name_of(file).text, name_create().text);
        taken = taken && (rename(runs_file(database, file, ""),
                                 runs_file(database, name.text, ".taken")) == 0 ||
                          errno == ENOENT || errno == ESTALE);
    }
    listing_close(&listing);
    return taken;
}

static bool read_file(struct logs *logs, const char *database, int index)
{
    struct path path = runs_path(database, logs->files.entries[index]->d_name, "");
    struct stat file;
    FILE *stream = fopen(path.text, "re");
    if (!stream) /* it may be another user's alone for as long as it is empty */
        return errno == EACCES && stat(path.text, &file) == 0 && file.st_size == 0;
    char *bytes = fstat(fileno(stream), &file) == 0 ? malloc((size_t)file.st_size + 1) : NULL;
    size_t size = bytes ? fread(bytes, 1, (size_t)file.st_size, stream) : 0;
    enum batch_status status = bytes && !ferror(stream) ? BATCH_WHOLE : BATCH_FAILED;
    for (const char *at = bytes; status == BATCH_WHOLE;)
        status = batch_decode(&at, bytes + size, &logs->changes);
    logs->damaged[index] = status == BATCH_DAMAGED;
    int cause = errno;
    free(bytes);
    fclose(stream);
    errno = cause;
    return status != BATCH_FAILED;
}

/*
 * A listing may miss a file that came while it was made, and show one that came later. A merge that
 * had only a writer's later log would drop the earlier one for good, so it wants two that agree.
 */
static bool is_settled(const struct listing *first, const char *database)
{
    struct listing second;
    bool same = listing_open(&second, runs_folder(database), TAKEN) && second.count == first->count;
    for (int i = 0; same && i < second.count; i++)
        same = strcmp(first->entries[i]->d_name, second.entries[i]->d_name) == 0;
    listing_close(&second);
    errno = ESTALE;
    return same;
}

bool logs_read(struct logs *logs, const char *database, bool only_taken)
{
    *logs = (struct logs){0};
    bool read = listing_open(&logs->files, runs_folder(database),
                             only_taken ? TAKEN : "*.@(log|taken|claim)") &&
                (!only_taken || is_settled(&logs->files, database)) &&
                (logs->damaged = calloc((size_t)logs->files.count + 1, sizeof *logs->damaged));
    for (int i = 0; read && i < logs->files.count; i++)
        read = read_file(logs, database, i);
    return read;
}

void logs_free(struct logs *logs)
{
    batch_free(logs->changes);
    free(logs->damaged);
    listing_close(&logs->files);
    *logs = (struct logs){0};
}
