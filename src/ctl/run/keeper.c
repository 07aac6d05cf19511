/* Serves one run, with the best database to be had: a copy of the user's, an empty branch that is
 * merged into it later, or a file in the socket's folder. */
#include "ctl/run/keeper.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/client.h"
#include "ctl/ctl.h"
#include "ctl/run/branch.h"
#include "ctl/run/userdb.h"
#include "output/text.h"

static bool take_turn(struct userdb *userdb)
{
    return userdb_acquire(userdb, client_now() + CTL_RUN_LOCK_SECONDS);
}

static bool start(struct private_daemon *daemon, const char *database)
{
    return private_daemon_start(daemon, database, client_now() + CTL_ANSWER_SECONDS);
}

static bool start_on_branch(struct private_daemon *daemon, struct userdb *userdb,
                            struct branch *branch)
{
    if (!userdb || !userdb_make_folders(userdb) || !branch_begin(branch, userdb->runs))
        return false;
    bool copied = take_turn(userdb) && branch_copy_base(branch, userdb->path);
    userdb_release(userdb);
    if (!copied || !branch_copy_database(branch))
        text_error("this run starts without what was learned before");
    if (symlink(private_daemon_socket(daemon), branch_file(branch, BRANCH_SOCKET).text) != 0)
        text_error("'qremapctl watch' will not see this run: %m");
    return start(daemon, branch_file(branch, BRANCH_DATABASE).text);
}

static void await_end_of_command(int parent)
{
    char byte = 0;
    send(parent, &byte, 1, MSG_NOSIGNAL);
    while (read(parent, &byte, 1) > 0)
        continue;
}

static void save_branch(struct userdb *userdb, struct branch *branch)
{
    /* By name, because NFS may serve an old listing of the folder. */
    if (take_turn(userdb))
        branch_fold(branch, userdb->path);
    else
        branch_say_kept(branch);
}

void keeper_serve(struct private_daemon *daemon, const char *database, int parent)
{
    struct userdb *userdb = userdb_create(database);
    struct branch branch = {.claim = -1};
    char spare[PATH_MAX];
    snprintf(spare, sizeof spare, "%s/qremap.db", private_daemon_folder(daemon));
    bool on_branch = start_on_branch(daemon, userdb, &branch);
    bool on_spare = !on_branch && start(daemon, spare);
    if (!on_branch && !on_spare)
        text_error("the command runs without a daemon, and what it learns is not saved");

    await_end_of_command(parent);
    if (!private_daemon_stop(daemon))
        text_error("the end of what this run learned may not have been saved");
    if (on_spare)
        text_error("what this run learned is in %s; 'qremapctl export --database' reads it", spare);
    if (branch.claim >= 0)
        save_branch(userdb, &branch);
    branch_release(&branch);
    userdb_destroy(userdb);
}
