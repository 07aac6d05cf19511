/* Runs the user's command, and sees to it that each signal reaches it once.
 *
 * The command shares our process group, so Ctrl-C or a scheduler's signal to the whole job has
 * already reached it, and mpirun takes a second one as an order to abandon its ranks. A signal to
 * qremapctl alone has to be passed on. The kernel does not say which kind a signal was, so an idle
 * `cat` stands in the group as a witness: if the signal killed it, the command had it too. */
#include "ctl/run/supervise.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/ctl.h"

enum { SIGNAL_SPREAD_MS = 50 }; /* for a scheduler to signal every process of a job */

struct witness {
    pid_t pid;
    int input;
};

/* Those with which people and schedulers stop or warn a job. */
static const int job_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

/* Makes the signal act as it does by default, but without a core file. */
static void expose_to(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}

static struct witness witness_create(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct witness){.pid = -1, .input = -1};
    pid_t pid = fork();
    if (pid == 0) {
        for (size_t i = 0; i < COUNT(job_signals); i++)
            expose_to(job_signals[i]);
        dup2(ends[0], STDIN_FILENO);
        execvpe("cat", (char *const[]){"cat", NULL}, (char *const[]){NULL}); /* no LD_PRELOAD */
        _exit(EXIT_FAILURE);
    }
    close(ends[0]);
    return (struct witness){.pid = pid, .input = ends[1]};
}

/* Returns the signal that had killed the witness, or 0. */
static int witness_destroy(struct witness witness)
{
    int status = 0;
    close(witness.input);
    if (witness.pid > 0 && kill(witness.pid, SIGCONT) == 0)
        waitpid(witness.pid, &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static bool witness_killed(struct witness witness)
{
    siginfo_t end = {0};
    return witness.pid > 0 &&
           waitid(P_PID, (id_t)witness.pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           end.si_code == CLD_KILLED;
}

/* Or -1. A witness that a signal of its own killed is replaced, lest it vouch for a later one. */
static int next_signal(const sigset_t *awaited, struct witness *witness)
{
    if (!witness_killed(*witness))
        return sigwaitinfo(awaited, NULL);
    struct timespec spread = {.tv_nsec = SIGNAL_SPREAD_MS * 1000000L};
    int number = sigtimedwait(awaited, NULL, &spread);
    if (number < 0) {
        witness_destroy(*witness);
        *witness = witness_create();
    }
    return number;
}

static void pass_on(int number, pid_t command, struct witness *witness)
{
    poll(NULL, 0, SIGNAL_SPREAD_MS);
    struct witness next = witness_create();
    bool had_it = witness_destroy(*witness) == number && getpgid(command) == getpgrp();
    *witness = next;
    if (!had_it)
        kill(command, number);
}

static pid_t start(char *const argv[], const sigset_t *mask)
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(argv[0], argv);
    int status = errno == ENOENT ? CTL_COMMAND_NOT_FOUND : CTL_COMMAND_NOT_RUN;
    warn("cannot run %s", argv[0]);
    _exit(status);
}

int supervise_command(char *const argv[])
{
    sigset_t awaited;
    sigset_t inherited;
    sigemptyset(&awaited);
    for (size_t i = 0; i < COUNT(job_signals); i++)
        sigaddset(&awaited, job_signals[i]);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &inherited);

    pid_t command = start(argv, &inherited);
    if (command < 0) {
        warn("cannot run %s", argv[0]);
        return W_EXITCODE(CTL_COMMAND_NOT_RUN, 0);
    }
    struct witness witness = witness_create();
    int status = 0;
    while (waitpid(command, &status, WNOHANG) == 0) {
        int number = next_signal(&awaited, &witness);
        if (number > 0 && number != SIGCHLD)
            pass_on(number, command, &witness);
    }
    witness_destroy(witness);
    return status;
}

void supervise_exit_like(int status)
{
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    expose_to(WTERMSIG(status));
    raise(WTERMSIG(status));
    exit(CTL_COMMAND_SIGNALLED + WTERMSIG(status));
}
