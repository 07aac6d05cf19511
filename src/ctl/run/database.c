/* Finds and creates the user's database, and lists the runs on it. */
#include "ctl/run/database.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/folders.h"
#include "output/text.h"

#define OWN_DATABASE "/qremap/qremap.db"

/* The XDG specification has relative paths ignored. */
static struct path own_path(void)
{
    const char *state = getenv("XDG_STATE_HOME");
    if (state && *state == '/')
        return path_format("%s" OWN_DATABASE, state);
    const char *home = getenv("HOME");
    const struct passwd *user = home && *home ? NULL : getpwuid(getuid());
    if (user)
        home = user->pw_dir;
    return home && *home ? path_format("%s/.local/state" OWN_DATABASE, home) : (struct path){""};
}

/* Every name of one file must lead to the same folder of runs, and a merge must keep the links. */
static void resolve(struct path *database)
{
    struct path resolved;
    if (realpath(database->text, resolved.text))
        *database = resolved;
}

bool database_find(struct path *database, const char *given)
{
    *database = given ? path_format("%s", given) : own_path();
    if (!*database->text)
        text_error("there is no usable path for the database; name one with --database");
    resolve(database);
    return *database->text;
}

bool database_exists(const struct path *database)
{
    return access(database->text, F_OK) == 0 || errno != ENOENT ||
           access(runs_folder(database->text), F_OK) == 0;
}

bool database_create(struct path *database)
{
    if (access(database->text, F_OK) == 0)
        return true;
    int fd = folders_make_parents(database->text, S_IRWXU)
                 ? open(database->text, O_RDONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)
                 : -1;
    if (fd < 0) {
        text_error("cannot make %s: %m", database->text);
        return false;
    }
    close(fd);
    resolve(database);
    return true;
}

void database_merge(const struct path *database, enum merge_occasion occasion)
{
    char error[MERGE_ERROR_SIZE];
    if (!merge_runs(database->text, occasion, error))
        text_error("%s", error);
}

bool database_add_run(const struct path *database, const char *run, const char *socket)
{
    FILE *note = folders_make_one(runs_folder(database->text), S_IRWXU)
                     ? fopen(runs_file(database->text, run, SOCKET_SUFFIX), "wxe")
                     : NULL;
    if (note && ((fputs(socket, note) < 0) | fclose(note)) == 0)
        return true;
    text_error("cannot write in %s: %m", runs_folder(database->text));
    database_remove_run(database, run);
    return false;
}

void database_touch_run(const struct path *database, const char *run)
{
    utimensat(AT_FDCWD, runs_file(database->text, run, SOCKET_SUFFIX), NULL, 0);
}

void database_remove_run(const struct path *database, const char *run)
{
    unlink(runs_file(database->text, run, SOCKET_SUFFIX));
}

json_t *database_run_sockets(const struct path *database)
{
    json_t *sockets = json_array();
    struct listing listing;
    listing_open(&listing, runs_folder(database->text));
    for (const char *name; (name = listing_next(&listing, SOCKET_SUFFIX));) {
        char socket[PATH_MAX];
        FILE *note = fopen(runs_file(database->text, name, ""), "re");
        if (!note)
            continue;
        json_array_insert_new(sockets, 0,
                              json_stringn_nocheck(socket, fread(socket, 1, sizeof socket, note)));
        fclose(note);
    }
    listing_close(&listing);
    return sockets;
}
