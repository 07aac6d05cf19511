/*
 * A user's DATABASE is shared by hosts that have no lock in common, so it is never changed in
 * place. Each qremapctl, here called a run, has a unique name and these files in DATABASE.runs:
 *
 *   RUN.log          what it has changed (log.h)
 *   RUN.MERGE.taken  a log that a merge is putting into the database's next version (merge.h)
 *   RUN.pin          a link that keeps the version which the run reads
 *   RUN.socket       the path of its daemon's socket, touched while the run lasts
 *   jobs/NUMBER      the counter of job numbers (counter.h)
 *   merge/MERGE      the next version, while it is made
 *
 * Only creating, renaming and unlinking a file need be atomic.
 */
#ifndef QREMAP_STORE_RUNS_FILES_H
#define QREMAP_STORE_RUNS_FILES_H

#include <dirent.h>
#include <limits.h>
#include <time.h>

#include "store/store.h"

#define LOG_SUFFIX ".log"
#define TAKEN_SUFFIX ".taken"
#define PIN_SUFFIX ".pin"
#define SOCKET_SUFFIX ".socket"
#define NEW_SUFFIX ".new" /* a folder on its way to its place */

enum { RUN_NAME_SIZE = 48 };

struct path {
    char text[PATH_MAX];
};

/* A path that is too long comes out empty, which no call accepts. */
struct path path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define runs_folder(database) path_format("%s.runs", database).text
#define runs_file(database, name, suffix) path_format("%s.runs/%s%s", database, name, suffix).text

/* Unique among all hosts, and sorts by date. */
void run_name_create(char name[RUN_NAME_SIZE]);
void run_name_of(const char *file, char name[RUN_NAME_SIZE]);
time_t run_name_date(const char *name);

/* The names in a folder, in order. */
struct listing {
    struct dirent **entries;
    int count;
    int next;
};

/* False, with errno set and no names, if the folder cannot be read. */
bool listing_open(struct listing *listing, const char *folder);

/* The next name with this ending, or NULL. */
const char *listing_next(struct listing *listing, const char *suffix);
void listing_close(struct listing *listing);

bool has_suffix(const char *name, const char *suffix);

/* These return false or -1 with errno set. */

/*
 * Makes the folder DATABASE.runs/NAME with one empty file in it, in one step, and opens that file.
 * Fails with ENOTEMPTY if the folder has a file already.
 */
int folder_install(const char *database, const char *name, const char *file);

bool folder_is_local(const char *folder); /* on a file system that no other host shares */
void folder_clear(const char *folder);
bool folder_sync(const char *folder);
bool file_copy(int from, int to);

/*
 * Opens the database's current version for reading, and keeps a qremapd off it where locks work.
 * *fd is -1 if there is no file.
 */
enum store_status version_open(const char *database, int *fd, char error[STORE_ERROR_SIZE]);

/* Gives a copy of the database what a qremapd that was killed left in the write-ahead log. */
bool version_copy_wal(const char *database, const char *copy);

#endif
