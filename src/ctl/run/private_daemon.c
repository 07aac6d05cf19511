/* Starts and stops a private qremapd. */
#include "ctl/run/private_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include "client/client.h"
#include "ctl/run/supervise.h"
#include "output/text.h"
#include "store/runs/files.h"

#define SOCKET_NAME "/socket"

enum { SOCKET_PATH_SIZE = sizeof((struct sockaddr_un *)NULL)->sun_path, LONGEST_POLL_MS = 50 };

struct private_daemon {
    char folder[SOCKET_PATH_SIZE - sizeof SOCKET_NAME + 1];
    char socket[SOCKET_PATH_SIZE];
    char run[RUN_NAME_SIZE];
    pid_t pid; /* 0 unless it runs */
    int input; /* it stops when this is closed */
};

/* Not in XDG_RUNTIME_DIR, which is removed when the user logs out and the job runs on. */
static bool make_folder(struct private_daemon *daemon, const char *parent)
{
    return parent && parent[0] == '/' &&
           (size_t)snprintf(daemon->folder, sizeof daemon->folder, "%s/qremap-XXXXXX", parent) <
               sizeof daemon->folder &&
           mkdtemp(daemon->folder);
}

struct private_daemon *private_daemon_create(void)
{
    struct private_daemon *daemon = calloc(1, sizeof *daemon);
    /* SQLite locks the daemon's scratch file, which a cluster's file system may not allow. */
    const char *chosen = getenv("TMPDIR");
    bool local = chosen && folder_is_local(chosen);
    if (!daemon || !((local && make_folder(daemon, chosen)) || make_folder(daemon, "/tmp") ||
                     make_folder(daemon, chosen))) {
        text_error("cannot make a folder in /tmp: %s; set TMPDIR to a short, writable path",
                   strerror(errno));
        free(daemon);
        return NULL;
    }
    snprintf(daemon->socket, sizeof daemon->socket, "%s" SOCKET_NAME, daemon->folder);
    run_name_create(daemon->run);
    return daemon;
}

static struct path scratch_file(const struct private_daemon *daemon, const char *suffix)
{
    return path_format("%s/%s%s", daemon->folder, daemon->run, suffix);
}

/* A daemon that was killed leaves these. */
static void remove_files(const struct private_daemon *daemon)
{
    unlink(scratch_file(daemon, "").text);
    unlink(scratch_file(daemon, "-wal").text);
    unlink(scratch_file(daemon, "-journal").text);
    unlink(path_format("%s.lock", daemon->socket).text);
    unlink(daemon->socket);
}

void private_daemon_destroy(struct private_daemon *daemon)
{
    if (!daemon)
        return;
    remove_files(daemon);
    rmdir(daemon->folder);
    free(daemon);
}

const char *private_daemon_folder(const struct private_daemon *daemon)
{
    return daemon->folder;
}

const char *private_daemon_socket(const struct private_daemon *daemon)
{
    return daemon->socket;
}

const char *private_daemon_run(const struct private_daemon *daemon)
{
    return daemon->run;
}

/* The qremapd that was built or installed with this program, even if the prefix has moved. */
static void exec_qremapd(char *const argv[])
{
    char self[PATH_MAX];
    char path[PATH_MAX + sizeof "/../sbin/qremapd"];
    if (realpath("/proc/self/exe", self)) {
        const char *folder = dirname(self);
        snprintf(path, sizeof path, "%s/qremapd", folder);
        execv(path, argv);
        snprintf(path, sizeof path, "%s/../sbin/qremapd", folder);
        execv(path, argv);
    }
    execv(QREMAP_SBINDIR "/qremapd", argv);
    execvp("qremapd", argv);
}

/*
 * A scheduler signals every process of a job, and the job may go on reporting until it has written
 * a checkpoint. So no such signal affects the daemon. It keeps nothing of a service manager's.
 */
static _Noreturn void become_daemon(struct private_daemon *daemon, const char *database, int input)
{
    setsid();
    supervise_ignore_job_signals();
    unsetenv("NOTIFY_SOCKET");
    dup2(input, STDIN_FILENO);
    exec_qremapd((char *const[]){"qremapd", "--quiet", "--config", "/dev/null", "--socket",
                                 daemon->socket, "--database", (char *)database, "--private",
                                 scratch_file(daemon, "").text, NULL});
    text_error("cannot run qremapd from %s or PATH: %s", QREMAP_SBINDIR, strerror(errno));
    _exit(EXIT_FAILURE);
}

static bool is_listening(const struct private_daemon *daemon, double deadline)
{
    struct client_error error;
    struct client *client = client_connect(daemon->socket, deadline, &error);
    bool listening = client != NULL;
    client_destroy(client);
    return listening;
}

static bool await_socket(struct private_daemon *daemon, const char *database, double deadline)
{
    int status = 0;
    for (int polls = 0; waitpid(daemon->pid, &status, WNOHANG) == 0; polls++) {
        if (is_listening(daemon, deadline))
            return true;
        if (clock_now() > deadline) {
            text_error("qremapd took too long to open %s", database);
            kill(daemon->pid, SIGKILL);
            deadline = INFINITY;
        }
        poll(NULL, 0,
             MIN(1 + polls / 8, LONGEST_POLL_MS)); /* an array may start hundreds at once */
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == EX_TEMPFAIL)
        text_error("name the daemon that serves %s with --socket", database);
    return false;
}

bool private_daemon_start(struct private_daemon *daemon, const char *database, bool untrained,
                          double deadline)
{
    remove_files(daemon);
    if (untrained) /* see store_open_private */
        close(creat(scratch_file(daemon, "").text, S_IRUSR | S_IWUSR));
    int ends[2] = {-1, -1};
    daemon->pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (daemon->pid == 0)
        become_daemon(daemon, database, ends[0]);
    if (daemon->pid < 0)
        text_error("cannot start qremapd: %m");
    close(ends[0]);
    daemon->input = ends[1];
    if (daemon->pid > 0 && await_socket(daemon, database, deadline))
        return true;
    close(daemon->input);
    daemon->pid = 0;
    return false;
}

bool private_daemon_stop(struct private_daemon *daemon)
{
    int status = 0;
    if (daemon->pid > 0) {
        kill(daemon->pid, SIGCONT);
        close(daemon->input);
        waitpid(daemon->pid, &status, 0);
    }
    daemon->pid = 0;
    if (WIFSIGNALED(status))
        text_error("the private qremapd died: %s", strsignal(WTERMSIG(status)));
    return status == 0;
}
