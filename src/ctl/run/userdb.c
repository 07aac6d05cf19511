/* Finds and locks the user's database, and folds in the runs that have ended. */
#include "ctl/run/userdb.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/client.h"
#include "ctl/ctl.h"
#include "ctl/run/branch.h"
#include "output/text.h"

#define OWN_DATABASE "/qremap/qremap.db"

/* Returns the length, or -1. The XDG specification has relative paths ignored. */
static int own_path(char path[PATH_MAX])
{
    const char *state = getenv("XDG_STATE_HOME");
    if (state && *state == '/')
        return snprintf(path, PATH_MAX, "%s" OWN_DATABASE, state);
    const char *home = getenv("HOME");
    const struct passwd *user = home && *home ? NULL : getpwuid(getuid());
    if (user)
        home = user->pw_dir;
    return home && *home ? snprintf(path, PATH_MAX, "%s/.local/state" OWN_DATABASE, home) : -1;
}

struct userdb *userdb_create(const char *path)
{
    char given[PATH_MAX];
    int length = path ? snprintf(given, sizeof given, "%s", path) : own_path(given);
    struct userdb *userdb = length >= 0 && length < PATH_MAX ? malloc(sizeof *userdb) : NULL;
    if (!userdb) {
        text_error("there is no usable path for the database; name one with --database");
        return NULL;
    }
    /* Every name of one file must lead to the same lock. */
    if (!realpath(given, userdb->path))
        memcpy(userdb->path, given, (size_t)length + 1);
    snprintf(userdb->runs, sizeof userdb->runs, "%s.runs", userdb->path);
    userdb->lock = -1;
    return userdb;
}

void userdb_destroy(struct userdb *userdb)
{
    if (userdb)
        userdb_release(userdb);
    free(userdb);
}

bool userdb_exists(const struct userdb *userdb)
{
    return access(userdb->path, F_OK) == 0 || errno != ENOENT || access(userdb->runs, F_OK) == 0;
}

bool userdb_make_folders(const struct userdb *userdb)
{
    char folder[sizeof userdb->runs];
    for (const char *end = userdb->runs; *end;) {
        end = strchrnul(end + 1, '/');
        snprintf(folder, sizeof folder, "%.*s", (int)(end - userdb->runs), userdb->runs);
        if (access(folder, F_OK) != 0 && mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) {
            text_error("cannot make the folder %s: %s", folder, strerror(errno));
            return false;
        }
    }
    return true;
}

/* By polling, because a wait inside flock has no deadline. */
static bool take_lock(int fd, double deadline)
{
    while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK || client_now() > deadline)
            return false;
        poll(NULL, 0, CTL_LOCK_RETRY_MS);
    }
    return true;
}

static bool fold_if_ended(struct branch *branch, void *userdb)
{
    bool more = !branch_claim_ended(branch) || branch_fold(branch, ((struct userdb *)userdb)->path);
    branch_release(branch);
    return more;
}

bool userdb_acquire(struct userdb *userdb, double deadline)
{
    char path[sizeof userdb->runs + sizeof "/lock"];
    snprintf(path, sizeof path, "%s/lock", userdb->runs);
    /* A private daemon inherits the lock, and keeps it for as long as it needs to save. */
    userdb->lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (userdb->lock < 0 && errno == ENOENT)
        return true;
    if (userdb->lock < 0 || !take_lock(userdb->lock, deadline)) {
        text_error("cannot lock %s: %s", path,
                   errno == EWOULDBLOCK ? "another qremapctl is holding it" : strerror(errno));
        userdb_release(userdb);
        return false;
    }
    branch_each(userdb->runs, fold_if_ended, userdb);
    return true;
}

void userdb_release(struct userdb *userdb)
{
    if (userdb->lock >= 0)
        close(userdb->lock);
    userdb->lock = -1;
}

static bool add_socket(struct branch *branch, void *sockets)
{
    char socket[PATH_MAX];
    if (realpath(branch_file(branch, BRANCH_SOCKET).text, socket))
        json_array_insert_new(sockets, 0, json_string_nocheck(socket));
    return true;
}

json_t *userdb_run_sockets(const struct userdb *userdb)
{
    json_t *sockets = json_array();
    branch_each(userdb->runs, add_socket, sockets);
    return sockets;
}
