/*
 * Times the library's calls beside a bare MPI_Allreduce and a bare socket round trip.
 * bench/library.py starts the daemon and the echo server, then this: mpirun library ECHO_SOCKET
 */
#include <err.h>
#include <qremap/learner.h>
#include <qremap/qremap-mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The calls take turns in blocks, so that a noisy moment does not favour one. */
enum { ROUNDS = 41, BLOCK = 1000, CYCLE = 50, REQUEST_BYTES = 120 };

struct subjects {
    int rank;
    int echo;
    qremap_mpi *with_daemon;
    qremap_mpi *without_daemon;
    qremap_mpi *sparse;
    qremap_job *job;
    qremap_learner *learner;
};

static void allreduce(struct subjects *subjects, int step)
{
    double values[2] = {subjects->rank, step};
    MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

static void round_trip(struct subjects *subjects, int step)
{
    char bytes[REQUEST_BYTES] = {(char)step};
    if (write(subjects->echo, bytes, sizeof bytes) != sizeof bytes ||
        recv(subjects->echo, bytes, sizeof bytes, MSG_WAITALL) != sizeof bytes)
        err(EXIT_FAILURE, "echo");
}

/* The load rises and falls, and a remap ends each block. */
static void drifting_step(qremap_mpi *mpi, int rank, int step)
{
    qremap_mpi_step(mpi, 100 + rank * (step % CYCLE));
    if (step % BLOCK == BLOCK - 1)
        qremap_mpi_remapped(mpi);
}

static void step_with_daemon(struct subjects *subjects, int step)
{
    drifting_step(subjects->with_daemon, subjects->rank, step);
}

static void step_without_daemon(struct subjects *subjects, int step)
{
    drifting_step(subjects->without_daemon, subjects->rank, step);
}

static void sparse_step(struct subjects *subjects, int step)
{
    drifting_step(subjects->sparse, subjects->rank, step);
}

static void plain_step(struct subjects *subjects, int step)
{
    qremap_step(subjects->job, 100 + step % CYCLE, 100);
}

static void learn(struct subjects *subjects, int step)
{
    if (qremap_learner_learn(subjects->learner, step, step % 2, 1, step + 1, NULL, 0) < 0)
        errx(EXIT_FAILURE, "%s", qremap_learner_error(subjects->learner));
}

static const struct {
    const char *name;
    void (*call)(struct subjects *, int);
    int collective;
} calls[] = {
    {"MPI_Allreduce", allreduce, 1},
    {"bare socket round trip", round_trip, 0},
    {"qremap_mpi_step", step_with_daemon, 1},
    {"qremap_mpi_step, every 100", sparse_step, 1},
    {"qremap_mpi_step, no daemon", step_without_daemon, 1},
    {"qremap_step", plain_step, 0},
    {"qremap_learner_learn", learn, 0},
};
enum { CALLS = sizeof calls / sizeof *calls };

static int connect_echo(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
        err(EXIT_FAILURE, "%s", path);
    return fd;
}

static struct subjects subjects_create(const char *echo_path)
{
    struct subjects subjects = {0};
    MPI_Comm_rank(MPI_COMM_WORLD, &subjects.rank);
    subjects.with_daemon = qremap_mpi_open(MPI_COMM_WORLD, "bench", NULL);
    subjects.sparse =
        qremap_mpi_open(MPI_COMM_WORLD, "sparse", &(struct qremap_options){.every = 100});
    subjects.without_daemon =
        qremap_mpi_open(MPI_COMM_WORLD, "bench", &(struct qremap_options){.socket = "/dev/null"});
    if (subjects.rank == 0) {
        subjects.echo = connect_echo(echo_path);
        subjects.job = qremap_open("plain", NULL);
        subjects.learner = qremap_learner_open("custom", 2, NULL, NULL);
    }
    return subjects;
}

static double time_block(struct subjects *subjects, int call)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int step = 0; step < BLOCK && (calls[call].collective || subjects->rank == 0); step++)
        calls[call].call(subjects, step);
    double seconds = MPI_Wtime() - start;
    if (qremap_mpi_source(subjects->with_daemon) != QREMAP_DAEMON ||
        qremap_mpi_source(subjects->sparse) != QREMAP_DAEMON ||
        (subjects->job && qremap_source(subjects->job) != QREMAP_DAEMON))
        errx(EXIT_FAILURE, "the daemon was lost, so the times would flatter the library");
    return seconds / BLOCK;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void print_medians(double seconds[CALLS][ROUNDS])
{
    for (int call = 0; call < CALLS; call++)
        qsort(seconds[call], ROUNDS, sizeof(double), compare);
    double bare = seconds[0][ROUNDS / 2] + seconds[1][ROUNDS / 2];
    printf("%-28s %8s %22s\n", "call", "us", "x (Allreduce + trip)");
    for (int call = 0; call < CALLS; call++)
        printf("%-28s %8.2f %22.2f\n", calls[call].name, 1e6 * seconds[call][ROUNDS / 2],
               seconds[call][ROUNDS / 2] / bare);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(EXIT_FAILURE, "usage: mpirun library ECHO_SOCKET");
    MPI_Init(&argc, &argv);
    struct subjects subjects = subjects_create(argv[1]);
    double seconds[CALLS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int call = 0; call < CALLS; call++)
            seconds[call][round] = time_block(&subjects, call);
    if (subjects.rank == 0)
        print_medians(seconds);

    qremap_learner_close(subjects.learner);
    qremap_close(subjects.job);
    qremap_mpi_close(subjects.without_daemon);
    qremap_mpi_close(subjects.sparse);
    qremap_mpi_close(subjects.with_daemon);
    return MPI_Finalize();
}
