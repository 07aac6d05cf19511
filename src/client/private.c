/* Starts and stops a private qremapd, over a socket pair that is its standard input and output. */
#include "client/private.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/descriptors.h"
#include "client/socket.h"

/* The daemon ends each stage with a zero byte. Before the first one it writes its address. */
enum { LISTENING = 1, SERVING, SAVED, GONE };

enum { STACK_BYTES = 64 << 10 };

/* glibc's own name for clone, which ThreadSanitizer does not take for a fork. */
int __clone(int (*)(void *), void *, int, void *, ...); // NOLINT(*-reserved-identifier,cert-dcl*)

struct launch {
    const char *self; /* the program or library that holds this code */
    const char *whom;
    int line;
    char database[PATH_MAX + 1];
    char program[PATH_MAX + 32];
};

const char *private_daemon_database(void)
{
    const char *database = secure_getenv("QREMAP_DATABASE");
    return database && *database ? database : NULL;
}

/* The one that was built or installed with this code, by the same user, even if both have moved. */
static void find_qremapd(struct launch *launch)
{
    static const char *const places[] = {".", "../sbin", "../../sbin", "../../.."};
    char self[PATH_MAX];
    struct stat ours, found;
    if (realpath(launch->self, self) && stat(self, &ours) == 0) {
        const char *folder = dirname(self);
        for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
            snprintf(launch->program, sizeof launch->program, "%s/%s/qremapd", folder, places[i]);
            if (stat(launch->program, &found) == 0 && S_ISREG(found.st_mode) &&
                found.st_uid == ours.st_uid)
                return;
        }
    }
    snprintf(launch->program, sizeof launch->program, "%s",
             access(QREMAP_SBINDIR "/qremapd", X_OK) == 0 ? QREMAP_SBINDIR "/qremapd" : "qremapd");
}

/*
 * A scheduler signals every process of a job, and the job may go on reporting until it has written
 * a checkpoint. So the daemon has a session of its own, and all signals blocked from the start.
 */
static int become_daemon(void *argument)
{
    struct launch *launch = argument;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    dup2(launch->line, STDIN_FILENO);
    dup2(launch->line, STDOUT_FILENO);
    execlp(launch->program, "qremapd", "--quiet", "--config", "/dev/null", "--database",
           launch->database, "--private-for", launch->whom, NULL);
    dprintf(STDERR_FILENO, "cannot run %s: %m\n", launch->program);
    return EXIT_FAILURE;
}

/* Unlike fork this copies no memory, which MPI may have registered with a network card. */
static pid_t start_process(int (*work)(void *), struct launch *launch, char *stack_top)
{
    pid_t pid = __clone(work, stack_top, CLONE_VM | CLONE_VFORK, launch);
    if (pid < 0)
        dprintf(launch->line, "cannot start a process: %m\n");
    return pid;
}

/* This process ends at once, raises no SIGCHLD and is hidden from wait(). */
static int leave_orphan(void *argument)
{
    struct launch *launch = argument;
    char stack[STACK_BYTES];
    dup2(launch->line, STDOUT_FILENO);
    dup2(launch->line, STDERR_FILENO);
    return start_process(become_daemon, launch, stack + sizeof stack) < 0;
}

/* A thread, since it waits for a file system that may hang. */
static void *launch_orphan(void *argument)
{
    struct launch *launch = argument;
    char stack[2 * STACK_BYTES];
    find_qremapd(launch);
    pid_t between = start_process(leave_orphan, launch, stack + sizeof stack);
    if (between > 0)
        waitpid(between, NULL, (int)__WCLONE);
    close(launch->line);
    free(launch);
    return NULL;
}

static int find_and_become_daemon(void *launch)
{
    find_qremapd(launch);
    return become_daemon(launch);
}

/* Not fork, as the libraries may call no _exit. Not inline, as a job's stack may be small. */
__attribute__((noinline)) static bool launch_child(struct launch *launch, pid_t *child)
{
    char stack[STACK_BYTES];
    if ((*child = __clone(find_and_become_daemon, stack + sizeof stack, SIGCHLD, launch)) < 0)
        return false;
    close(launch->line);
    free(launch);
    return true;
}

static bool await(struct private_daemon *daemon, int stage, double deadline,
                  struct client_error *error)
{
    char text[PIPE_BUF];
    size_t length = 0;
    for (char byte; daemon->stage < stage;) {
        if (!client_socket_read(daemon->line, &byte, 1, deadline, error))
            return false;
        if (byte && byte != '\n') {
            text[length] = byte;
            length += length < sizeof text - 1;
            continue;
        }
        text[length] = '\0';
        if (byte && daemon->relay)
            daemon->relay(text);
        else if (!byte && ++daemon->stage == LISTENING && length < sizeof daemon->address)
            memcpy(daemon->address, text, length + 1);
        length = 0;
    }
    return true;
}

bool private_daemon_start(struct private_daemon *daemon, const char *database, const char *whom,
                          double deadline, struct client_error *error)
{
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends);
    daemon->line = descriptors_avoid_standard(ends[0]);
    int far_end = descriptors_avoid_standard(ends[1]);
    Dl_info code;
    bool in_library = dladdr(__func__, &code) && strstr(code.dli_fname, ".so");
    struct launch *launch = daemon->line >= 0 && far_end >= 0 ? malloc(sizeof *launch) : NULL;
    if (launch) {
        *launch =
            (struct launch){in_library ? code.dli_fname : "/proc/self/exe", whom, .line = far_end};
        snprintf(launch->database, sizeof launch->database, "%s", database);
    }
    pthread_t thread = {0};
    if (!launch || !(daemon->relay ? client_start_thread(&thread, launch_orphan, launch)
                                   : launch_child(launch, &daemon->child))) {
        close(daemon->line);
        close(far_end);
        free(launch);
        return client_fail(error, CLIENT_UNREACHABLE, "out of memory, descriptors or processes");
    }
    daemon->starter = getpid();
    bool serves = await(daemon, SERVING, deadline, error);
    if (daemon->relay)
        serves ? pthread_join(thread, NULL) : pthread_detach(thread);
    if (serves)
        return true;
    if (error->kind == CLIENT_TIMEOUT)
        return client_fail(error, CLIENT_TIMEOUT, "the database is slow to open");
    private_daemon_stop(daemon, deadline);
    return client_fail(error, CLIENT_UNREACHABLE, "qremapd could not start");
}

void private_daemon_poll(struct private_daemon *daemon)
{
    if (daemon->starter)
        await(daemon, LISTENING, 0, &(struct client_error){0});
}

bool private_daemon_stop(struct private_daemon *daemon, double deadline)
{
    if (!daemon->starter)
        return true;
    bool ours = daemon->starter == getpid(); /* not in a forked copy of the starter */
    if (ours) {
        struct client_error error;
        shutdown(daemon->line, SHUT_WR);
        await(daemon, GONE, deadline, &error);
        if (daemon->child > 0 && error.kind != CLIENT_TIMEOUT)
            waitpid(daemon->child, NULL, 0);
    }
    close(daemon->line);
    bool saved = !ours || daemon->stage == SAVED;
    *daemon = (struct private_daemon){.relay = daemon->relay};
    return saved;
}
