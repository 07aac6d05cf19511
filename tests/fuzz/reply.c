/* Runs a job and a learner through libqremap. The input is all that their daemon ever says. */
#include <math.h>
#include <qremap/learner.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz.h"

static const uint8_t *replies;
static size_t replies_size;
static int daemon_end = -1;

/* Replaces libc's: whatever the library dials, it gets a socket that holds the input. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
int connect(int fd, const struct sockaddr *address, socklen_t length)
{
    (void)address, (void)length;
    int ends[2];
    close(daemon_end);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0)
        return -1;
    daemon_end = ends[0];
    ssize_t written = write(daemon_end, replies, replies_size);
    assert(written == (ssize_t)replies_size);
    shutdown(daemon_end, SHUT_WR);
    dup2(ends[1], fd);
    return close(ends[1]);
}

static void run_job(const struct qremap_options *options)
{
    qremap_job *job = qremap_open("fuzz", options);
    for (int step = 0; step < 3; step++) {
        int advice = qremap_report_step(job, 1, 1 + step, 1);
        assert(advice == 0 || advice == 1);
        if (advice)
            qremap_report_remap(job, 1);
    }
    qremap_close(job);
}

/* Whatever the daemon says that the profile knows, a partitioner can use the weights. */
static void run_job_with_kinds(struct qremap_options options)
{
    enum { WORKERS = 2, WEIGHTS = 4 };
    options.kinds = "cells,particles";
    qremap_job *job = qremap_open("fuzz", &options);
    for (int step = 0; step < 3; step++) {
        double weights[WEIGHTS];
        qremap_item_weights(job, weights, WORKERS);
        for (int i = 0; i < WEIGHTS; i++)
            assert(isfinite(weights[i]) && weights[i] >= 0);
        qremap_end_step(job, (double[]){2, 1}, (double[]){10, 90, 30, 20}, WORKERS,
                        &(struct qremap_step_options){.seconds = 2});
    }
    qremap_close(job);
}

static void run_learner(const struct qremap_options *options)
{
    qremap_learner *learner = qremap_learner_open("fuzz", 4, NULL, options);
    int action = qremap_learner_choose(learner, 1, (int[]){1, 3}, 2, 0);
    assert(action == 1 || action == 3 || (action == -1 && qremap_learner_error(learner)));
    qremap_learner_learn(learner, 1, 1, 2, QREMAP_TERMINAL, NULL, 0);
    qremap_learner_close(learner);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    replies = bytes;
    replies_size = size;
    struct qremap_options options = {.socket = "never-dialled"};
    run_job(&options);
    run_job_with_kinds(options);
    run_learner(&options);
    return 0;
}
