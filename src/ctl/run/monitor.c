/*
 * Serves one run as well as it can: from the user's database, or untrained and for that database,
 * or into a file in the socket's folder.
 */
#include "ctl/run/monitor.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "ctl/ctl.h"
#include "ctl/run/database.h"
#include "ctl/run/supervise.h"
#include "output/text.h"

enum {
    START_SECONDS = 5, /* then the command starts, whatever the file system does */
    SAVE_SECONDS = 30, /* then `run` returns, and the saving goes on without it */
    UPKEEP_SECONDS = 10,
};

static bool await(int line, short event, int seconds)
{
    return poll(&(struct pollfd){.fd = line, .events = event}, 1, 1000 * seconds) > 0;
}

static bool start_daemon(struct private_daemon *daemon, const struct path *database)
{
    database_merge(database, MERGE_AT_START);
    if (private_daemon_start(daemon, database->text, false, clock_now() + CTL_ANSWER_SECONDS))
        return true;
    text_error("this run starts without what was learned before");
    return private_daemon_start(daemon, database->text, true, clock_now() + CTL_ANSWER_SECONDS);
}

static void serve(struct private_daemon *daemon, const char *given, int line)
{
    const char *run = private_daemon_run(daemon);
    struct path database;
    bool usable = database_find(&database, given) && database_create(&database) &&
                  database_add_run(&database, run, private_daemon_socket(daemon));
    if (!usable)
        database = path_format("%s/qremap.db", private_daemon_folder(daemon));
    if (!start_daemon(daemon, &database))
        text_error("the command runs without a daemon, and what it learns is not saved");

    send(line, "", 1, MSG_NOSIGNAL);
    while (!await(line, POLLIN, UPKEEP_SECONDS)) {
        database_touch_run(&database, run);
        if (merge_awaits_run(database.text, run)) /* a failure is told at the end */
            merge_runs(database.text, MERGE_DURING_RUN, (char[MERGE_ERROR_SIZE]){0});
    }

    if (!private_daemon_stop(daemon))
        text_error("the end of what this run learned may not have been saved");
    database_remove_run(&database, run);
    database_merge(&database, MERGE_AT_END);
    if (!usable && database_exists(&database))
        text_error("what this run learned is in %s; 'qremapctl export --database' reads it",
                   database.text);
}

/* Out of reach of the terminal and of the job's signals, so that it saves however the job ends. */
static _Noreturn void become_monitor(struct private_daemon *daemon, const char *database, int line)
{
    supervise_ignore_job_signals();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setsid();
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    serve(daemon, database, line);
    private_daemon_destroy(daemon);
    exit(EXIT_SUCCESS);
}

bool monitor_start(struct monitor *monitor, struct private_daemon *daemon, const char *database)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *monitor = (struct monitor){.pid = fork(), .line = ends[0]};
    if (monitor->pid == 0) {
        close(ends[0]);
        become_monitor(daemon, database, ends[1]);
    }
    close(ends[1]);
    if (monitor->pid > 0 && !await(monitor->line, POLLIN, START_SECONDS))
        text_error("the database is slow to open, so the command starts ahead of its daemon");
    return monitor->pid > 0;
}

void monitor_finish(const struct monitor *monitor)
{
    int status = 0;
    shutdown(monitor->line, SHUT_WR);
    if (!await(monitor->line, POLLRDHUP, SAVE_SECONDS) || waitpid(monitor->pid, &status, 0) < 0 ||
        status != 0)
        text_error("saving has not finished; a later qremapctl will complete it");
}
