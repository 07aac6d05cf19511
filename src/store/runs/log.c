/* Appends to a log, takes logs away, and reads them. */
#include "store/runs/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/runs/format_1.h"

/* No name is used twice, since an NFS client may remember it for the earlier file. */
static bool start_log(struct log *log, const char *database, const char *writer)
{
    log->path =
        path_format("%s.%s" LOG_SUFFIX, runs_file(database, writer, ""), name_create().text);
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
    bool taken = listing_open(&listing, runs_folder(database));
    for (const char *file; taken && (file = listing_next(&listing, LOG_SUFFIX));) {
        struct path suffix = path_format(".%s" TAKEN_SUFFIX, name_create().text);
        taken = rename(runs_file(database, file, ""),
                       runs_file(database, name_of(file).text, suffix.text)) == 0 ||
                errno == ENOENT || errno == ESTALE;
    }
    listing_close(&listing);
    return taken;
}

/* A file may be another user's alone for as long as it is empty. */
static char *read_whole(const char *path, size_t *size)
{
    struct stat file;
    *size = 0;
    FILE *stream = fopen(path, "re");
    if (!stream)
        return errno == EACCES && stat(path, &file) == 0 && file.st_size == 0 ? strdup("") : NULL;
    char *bytes = fstat(fileno(stream), &file) == 0 ? malloc((size_t)file.st_size + 1) : NULL;
    *size = bytes ? fread(bytes, 1, (size_t)file.st_size, stream) : 0;
    int cause = errno;
    if (ferror(stream)) {
        free(bytes);
        bytes = NULL;
    }
    fclose(stream);
    errno = cause;
    return bytes;
}

static bool add_file(struct logs *logs, const char *database, const char *name)
{
    size_t size;
    struct log_file *file = &logs->files[logs->file_count++];
    *file = (struct log_file){name, read_whole(runs_file(database, name, ""), &size), false};
    if (!file->bytes)
        return false;
    logs->bytes += size;
    struct batch batch;
    enum batch_status status;
    for (const char *at = file->bytes;
         (status = batch_decode(&at, file->bytes + size, &batch)) == BATCH_WHOLE;)
        if (!array_append(&logs->batches, &logs->batch_count, &batch, sizeof batch))
            return false;
    file->damaged = status == BATCH_DAMAGED && !has_suffix(name, CLAIM_SUFFIX);
    return true;
}

static int compare_batches(const void *first, const void *second)
{
    const struct batch *a = first, *b = second;
    int writers = strcmp(a->writer.text, b->writer.text);
    return writers ? writers : (a->number > b->number) - (a->number < b->number);
}

bool logs_read(struct logs *logs, const char *database, bool only_taken)
{
    *logs = (struct logs){0};
    if (!listing_open(&logs->listing, runs_folder(database)) ||
        !(logs->files = calloc((size_t)logs->listing.count + 1, sizeof *logs->files)))
        return false;
    for (const char *name; (name = listing_next(&logs->listing, ""));)
        if ((has_suffix(name, TAKEN_SUFFIX) || has_suffix(name, CLAIM_SUFFIX) ||
             (!only_taken && has_suffix(name, LOG_SUFFIX))) &&
            !add_file(logs, database, name))
            return false;
    if (logs->batches)
        qsort(logs->batches, logs->batch_count, sizeof *logs->batches, compare_batches);
    return true;
}

void logs_free(struct logs *logs)
{
    for (size_t i = 0; i < logs->file_count; i++)
        free(logs->files[i].bytes);
    free(logs->files);
    free(logs->batches);
    listing_close(&logs->listing);
    *logs = (struct logs){0};
}
