/*
 * Makes one job of the profile "flow", as a program that minds its children and descriptors. It
 * reports on them once the job is open, makes a step for each byte of its input, and closes
 * the job when that ends.
 */
#include <errno.h>
#include <poll.h>
#include <qremap/qremap.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t children_ended;

static void count_child(int number)
{
    (void)number;
    children_ended++;
}

int main(void)
{
    int ends[2];
    if (signal(SIGCHLD, count_child) == SIG_ERR || pipe(ends) != 0)
        return 1;
    qremap_job *job = qremap_open("flow", NULL);
    for (int step = 0; step < 20; step++)
        qremap_report_step(job, 1, 1, 1);
    close(ends[1]);
    int pipe_ended = poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 0);
    int has_child = waitpid(-1, NULL, WNOHANG | __WALL) >= 0 || errno != ECHILD;
    printf("{\"pipe_ended\": %d, \"has_child\": %d}\n", pipe_ended, has_child);
    fflush(stdout);
    while (getchar() != EOF)
        qremap_report_step(job, 1, 1, 1);
    qremap_close(job);
    return children_ended;
}
