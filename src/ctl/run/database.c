/* Finds the user's database. */
#include "ctl/run/database.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/private.h"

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
    return path_format("%s/.local/state" OWN_DATABASE, home && *home ? home : ".");
}

struct path database_path(const struct invocation *invocation)
{
    const char *named = invocation_text(invocation, "database");
    if (!named && !invocation_flag(invocation, "user"))
        named = private_daemon_database();
    return path_absolute(named ? named : own_path().text);
}
