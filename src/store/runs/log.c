/* Appends to a log, takes logs away, and reads them. */
#include "store/runs/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ATTEMPTS = 100 }; /* each one that fails has met another merge */

static bool write_durably(int fd, const char *bytes, size_t size, off_t offset)
{
    for (ssize_t count; size > 0; bytes += count, size -= (size_t)count, offset += count)
        if ((count = pwrite(fd, bytes, size, offset)) < 0)
            return false;
    return fdatasync(fd) == 0;
}

/*
 * A merge reads a log after it has taken it. So if the log still has its name after a write, no
 * merge has missed that write. The test is an exclusive create, which no client answers from a
 * cache.
 */
bool log_append(struct log *log, const char *database, const char *run, const char *bytes,
                size_t size)
{
    int outcome = -1; /* an errno value, once something was written */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int fd = open(runs_file(database, run, LOG_SUFFIX), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      S_IRUSR | S_IWUSR);
        if (fd < 0 && errno != EEXIST)
            return false;
        if (fd >= 0) {
            if (log->fd >= 0)
                close(log->fd);
            *log = (struct log){.fd = fd};
        } else if (outcome >= 0) {
            log->size += outcome == 0 ? (off_t)size : 0;
            errno = outcome;
            return outcome == 0;
        }
        bool written = write_durably(log->fd, bytes, size, log->size) &&
                       (log->size > 0 || folder_sync(runs_folder(database)));
        outcome = written ? 0 : errno;
    }
    errno = EAGAIN;
    return false;
}

void logs_take(const char *database, const char *merge)
{
    struct listing listing;
    listing_open(&listing, runs_folder(database));
    for (const char *file; (file = listing_next(&listing, LOG_SUFFIX));) {
        char run[RUN_NAME_SIZE];
        run_name_of(file, run);
        rename(runs_file(database, file, ""),
               runs_file(database, run, path_format(".%s" TAKEN_SUFFIX, merge).text));
    }
    listing_close(&listing);
}

static char *read_whole(const char *path, size_t *size)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return NULL;
    struct stat file;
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

static bool add_batch(struct logs *logs, const struct run_batch *batch)
{
    size_t count = logs->batch_count;
    if ((count & (count - 1)) == 0) {
        struct run_batch *batches =
            reallocarray(logs->batches, count ? 2 * count : 1, sizeof *batch);
        if (!batches)
            return false;
        logs->batches = batches;
    }
    logs->batches[logs->batch_count++] = *batch;
    return true;
}

static bool add_file(struct logs *logs, const char *database, const char *name)
{
    size_t size;
    struct log_file *file = &logs->files[logs->file_count++];
    *file = (struct log_file){name, read_whole(runs_file(database, name, ""), &size), false};
    if (!file->bytes)
        return false;
    logs->bytes += size;
    struct run_batch batch;
    enum batch_status status;
    for (const char *at = file->bytes;
         (status = batch_decode(&at, file->bytes + size, &batch)) == BATCH_WHOLE;)
        if (!add_batch(logs, &batch))
            return false;
    file->damaged = status == BATCH_DAMAGED;
    return true;
}

static int compare_batches(const void *first, const void *second)
{
    const struct run_batch *a = first, *b = second;
    int runs = strcmp(a->run, b->run);
    return runs ? runs : (a->number > b->number) - (a->number < b->number);
}

static bool read_listed(struct logs *logs, const char *database, bool only_taken)
{
    if (!(logs->files = calloc((size_t)logs->listing.count + 1, sizeof *logs->files)))
        return false;
    for (const char *name; (name = listing_next(&logs->listing, ""));)
        if ((has_suffix(name, TAKEN_SUFFIX) || (!only_taken && has_suffix(name, LOG_SUFFIX))) &&
            !add_file(logs, database, name))
            return false;
    if (logs->batches)
        qsort(logs->batches, logs->batch_count, sizeof *logs->batches, compare_batches);
    return true;
}

bool logs_read(struct logs *logs, const char *database, bool only_taken)
{
    *logs = (struct logs){0};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        logs_free(logs);
        if (!listing_open(&logs->listing, runs_folder(database)))
            return errno == ENOENT;
        if (read_listed(logs, database, only_taken))
            return true;
        if (errno != ENOENT && errno != ESTALE)
            break;
    }
    return false;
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
