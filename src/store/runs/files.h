/*
 * The folder DATABASE.runs, through which hosts with no lock in common share a user's database.
 * docs/internals/sharing.md says what is in it and why that is safe.
 */
#ifndef QREMAP_STORE_RUNS_FILES_H
#define QREMAP_STORE_RUNS_FILES_H

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

#include "store/store.h"

enum { ATTEMPTS = 1000 }; /* at anything that fails only because somebody else got ahead */

struct path {
    char text[PATH_MAX];
};

/* A path that is too long comes out empty, which no call accepts. */
struct path path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct path path_absolute(const char *path);

/* Where the links lead, even if no file is there: all its names must have one folder. */
struct path path_resolve(const char *path);

#define runs_folder(database) path_format("%s.runs", database).text
#define runs_path(database, name, suffix) path_format("%s.runs/%s%s", database, name, suffix)
#define runs_file(database, name, suffix) runs_path(database, name, suffix).text

/* Unique among all hosts. A file's name starts with that of its writer. */
struct name {
    char text[48];
};

struct name name_create(void);
struct name name_of(const char *file);
bool file_has_wal(const char *database); /* one that is not empty */
bool has_suffix(const char *name, const char *suffix);

/* The names in a folder that match a pattern of ksh's, in order. */
struct listing {
    struct dirent **entries;
    int count, next;
};

/* A missing folder has none. False, with errno set, if it cannot be read. Close it either way. */
bool listing_open(struct listing *listing, const char *folder, const char *pattern);
const char *listing_next(struct listing *listing); /* NULL after the last */
void listing_close(struct listing *listing);

/* The owner, group and mode that the files beside a database get. */
struct stat runs_access(const char *database);

/* Passes on a chmod or chgrp of the database to the folders, as far as this user may. */
void runs_follow_access(const char *database);

/* These return false or -1 with errno set, and create nothing that exists. */
bool runs_prepare(const char *database); /* makes the folder, if the database may be changed */
bool folder_create(const char *path, struct stat like);
int file_create(const char *path, struct stat like);
bool file_write(int fd, const char *bytes, size_t size, off_t offset);
bool file_copy(int from, const char *to, struct stat like);
bool file_copy_named(const char *from, const char *to, struct stat like);
bool file_copy_wal(const char *database, const char *copy, struct stat like); /* if it has one */
bool file_close(int fd, bool result); /* keeps the errno of an earlier failure; accepts -1 */
bool path_sync(const char *path);

/* Removes the files that match, and then the folder if it is empty. */
void folder_remove(const char *folder, const char *pattern);

#endif
