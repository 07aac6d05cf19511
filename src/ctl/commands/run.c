/* The command `run`: waits a bounded time for its keeper before and after the user's command. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/command.h"
#include "ctl/run/keeper.h"
#include "ctl/run/supervise.h"
#include "output/text.h"

struct keeper {
    pid_t pid;
    int line; /* closes when either side dies */
};

/* Out of reach of the terminal and of the job's signals, so that it saves however the job ends. */
static _Noreturn void become_keeper(struct private_daemon *daemon, const char *database, int line)
{
    supervise_ignore_job_signals();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setsid();
    line = fcntl(line, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    keeper_serve(daemon, database, line);
    private_daemon_destroy(daemon);
    exit(EXIT_SUCCESS);
}

static bool start_keeper(struct keeper *keeper, struct private_daemon *daemon, const char *database)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *keeper = (struct keeper){.pid = fork(), .line = ends[0]};
    if (keeper->pid == 0) {
        close(ends[0]);
        become_keeper(daemon, database, ends[1]);
    }
    close(ends[1]);
    return keeper->pid > 0;
}

static bool await_keeper(const struct keeper *keeper, short event, int seconds)
{
    return poll(&(struct pollfd){.fd = keeper->line, .events = event}, 1, 1000 * seconds) > 0;
}

static void finish_keeper(const struct keeper *keeper)
{
    int status = 0;
    shutdown(keeper->line, SHUT_WR);
    if (!await_keeper(keeper, POLLRDHUP, CTL_RUN_SAVE_SECONDS) ||
        waitpid(keeper->pid, &status, 0) < 0 || status != 0)
        text_error("saving has not finished; a later qremapctl will complete it");
}

static void run_run(struct session *session)
{
    if (session_text(session, "socket")) {
        session_fail(session, CTL_USAGE,
                     "run makes its own socket; to use a running daemon, set QREMAP_SOCKET");
        return;
    }
    struct keeper keeper;
    struct private_daemon *daemon = private_daemon_create();
    bool kept = daemon && start_keeper(&keeper, daemon, session_text(session, "database"));
    if (kept)
        setenv("QREMAP_SOCKET", private_daemon_socket(daemon), 1);
    else
        text_error("the command runs without a private daemon");
    if (kept && !await_keeper(&keeper, POLLIN, CTL_RUN_START_SECONDS))
        text_error("the database is slow to open, so the command starts ahead of its daemon");

    int status = supervise_command(session->operands);
    if (kept)
        finish_keeper(&keeper);
    private_daemon_destroy(daemon);
    supervise_exit_like(status);
}

const struct command run_command = {
    .name = "run",
    .operands = "[--] COMMAND [ARGUMENT...]",
    .least = 1,
    .most = INT_MAX,
    .wraps_command = true,
    .summary = "Run a command with a private daemon and your own database",
    .help = "Needs no root. Passes on signals and the exit status, and saves before it returns.\n"
            "Any number of runs may share one database, also over NFS. Put it in front of mpirun\n"
            "or srun, on the host of rank 0. Other commands read the database with --user.\n"
            "\n"
            "Examples:\n"
            "  qremapctl run -- mpirun -n 64 ./solver input.toml\n"
            "  qremapctl run --database ~/project/qremap.db -- srun ./solver\n",
    .options =
        (const struct command_option[]){
            {"database", VALUE_PATH, NULL, "in place of ~/.local/state/qremap/qremap.db"},
            {"user", VALUE_FLAG, NULL, "your own database, which is the default"},
            {"help", VALUE_FLAG, NULL, "print this help"},
            {0},
        },
    .run = run_run,
};
