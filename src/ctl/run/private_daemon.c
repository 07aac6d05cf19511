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
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include "client/client.h"
#include "ctl/run/supervise.h"
#include "output/text.h"

#define SOCKET_NAME "/socket"

enum { SOCKET_PATH_SIZE = sizeof((struct sockaddr_un *)NULL)->sun_path };

struct private_daemon {
    char folder[SOCKET_PATH_SIZE - sizeof SOCKET_NAME + 1];
    char socket[SOCKET_PATH_SIZE];
    pid_t pid; /* 0 unless it runs */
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
    if (!daemon || !(make_folder(daemon, getenv("TMPDIR")) || make_folder(daemon, "/tmp"))) {
        text_error("cannot make a folder in /tmp: %s; set TMPDIR to a short, writable path",
                   strerror(errno));
        free(daemon);
        return NULL;
    }
    snprintf(daemon->socket, sizeof daemon->socket, "%s" SOCKET_NAME, daemon->folder);
    return daemon;
}

void private_daemon_destroy(struct private_daemon *daemon)
{
    if (!daemon)
        return;
    char lock[SOCKET_PATH_SIZE + sizeof ".lock"]; /* a daemon that was killed leaves both */
    snprintf(lock, sizeof lock, "%s.lock", daemon->socket);
    unlink(lock);
    unlink(daemon->socket);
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

/* Of the signals that a scheduler sends to every process of a job, only those that qremapd
 * handles itself may affect it. It keeps nothing of a service manager's. */
static _Noreturn void become_daemon(struct private_daemon *daemon, const char *database,
                                    pid_t parent)
{
    sigset_t none;
    sigemptyset(&none);
    setsid();
    supervise_ignore_job_signals();
    signal(SIGTERM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    unsetenv("NOTIFY_SOCKET");
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    exec_qremapd((char *const[]){"qremapd", "--quiet", "--config", "/dev/null", "--socket",
                                 daemon->socket, "--database", (char *)database, NULL});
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
    while (waitpid(daemon->pid, &status, WNOHANG) == 0) {
        if (is_listening(daemon, deadline))
            return true;
        if (client_now() > deadline) {
            text_error("qremapd took too long to open %s", database);
            kill(daemon->pid, SIGKILL);
            deadline = INFINITY;
        }
        poll(NULL, 0, 1);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == EX_TEMPFAIL)
        text_error("name the daemon that serves %s with --socket", database);
    return false;
}

bool private_daemon_start(struct private_daemon *daemon, const char *database, double deadline)
{
    pid_t parent = getpid();
    daemon->pid = fork();
    if (daemon->pid == 0)
        become_daemon(daemon, database, parent);
    if (daemon->pid < 0)
        text_error("cannot start qremapd: %s", strerror(errno));
    else if (await_socket(daemon, database, deadline))
        return true;
    daemon->pid = 0;
    return false;
}

bool private_daemon_stop(struct private_daemon *daemon)
{
    int status = 0;
    if (daemon->pid > 0) {
        kill(daemon->pid, SIGCONT);
        kill(daemon->pid, SIGTERM);
        waitpid(daemon->pid, &status, 0);
    }
    daemon->pid = 0;
    if (WIFSIGNALED(status))
        text_error("the private qremapd died: %s", strsignal(WTERMSIG(status)));
    return status == 0;
}
