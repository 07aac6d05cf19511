/* Starts and stops a private qremapd, over a socket pair that is its standard input and output. */
#include "client/private.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/descriptors.h"
#include "client/socket.h"

/* The daemon ends each stage with a zero byte. Before the first one it writes its address. */
enum { LISTENING = 1, SERVING, SAVED, GONE };

enum { STACK_BYTES = 128 << 10 };

/* glibc's own name for clone, which ThreadSanitizer does not take for a fork. */
int __clone(int (*)(void *), void *, int, void *, ...); // NOLINT(*-reserved-identifier,cert-dcl*)

struct launch {
    char program[PATH_MAX + 32];
    char *const *argv;
    int line;
    bool keeps_stderr;
    pid_t pid;
    int error;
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
    Dl_info code;
    bool in_library = dladdr(places, &code) && strstr(code.dli_fname, ".so");
    char self[PATH_MAX];
    struct stat ours, found;
    if (realpath(in_library ? code.dli_fname : "/proc/self/exe", self) && stat(self, &ours) == 0) {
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
static int spawn(void *argument)
{
    struct launch *launch = argument;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    for (int fd = launch->keeps_stderr ? STDOUT_FILENO : STDERR_FILENO; fd >= 0; fd--)
        posix_spawn_file_actions_adddup2(&actions, launch->line, fd);
    launch->error =
        posix_spawnp(&launch->pid, launch->program, &actions, &attributes, launch->argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return 0;
}

/*
 * Through a process that ends at once, raises no SIGCHLD and is hidden from wait(). Unlike fork it
 * copies no memory, which MPI may have registered with a network card.
 */
static void spawn_orphan(struct launch *launch)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    char *stack = malloc(STACK_BYTES);
    pid_t between =
        stack ? __clone(spawn, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, launch) : -1;
    if (between > 0)
        waitpid(between, NULL, (int)__WCLONE);
    else
        launch->error = errno;
    launch->pid = 0;
    free(stack);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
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
    struct launch launch = {.argv = (char *const[]){"qremapd", "--quiet", "--config", "/dev/null",
                                                    "--database", (char *)database, "--private-for",
                                                    (char *)whom, NULL},
                            .line = descriptors_avoid_standard(ends[1]),
                            .keeps_stderr = !daemon->relay};
    if (daemon->line < 0 || launch.line < 0) {
        close(daemon->line);
        close(launch.line);
        return client_fail(error, CLIENT_UNREACHABLE, "no descriptor is left");
    }
    find_qremapd(&launch);
    daemon->relay ? spawn_orphan(&launch) : (void)spawn(&launch);
    close(launch.line);
    daemon->starter = getpid();
    daemon->child = launch.pid;
    if (await(daemon, SERVING, deadline, error))
        return true;
    if (error->kind == CLIENT_TIMEOUT)
        return client_fail(error, CLIENT_TIMEOUT, "the database is slow to open");
    private_daemon_stop(daemon, deadline);
    return launch.error ? client_fail(error, CLIENT_UNREACHABLE, "cannot run %s: %s",
                                      launch.program, strerror(launch.error))
                        : client_fail(error, CLIENT_UNREACHABLE, "qremapd could not start");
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
