/*
 * An MPI job with two handles at once: one on all ranks, and one on this rank's half of them.
 * Rank 0 reads commands, and answers each with a line of JSON that holds every rank's view:
 *
 *     open ADDRESS TIMEOUT EVERY
 *     steps COUNT drift|nan|all-nan|no-load|unasked|short|regrid|dry-run
 *     remap_ahead COUNT
 *     weights
 *     close
 *
 * The library's clock is MPI_Wtime, which is simulated here, so that reports are exact.
 */
#include <jansson.h>
#include <math.h>
#include <qremap/qremap-mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HANDLES = 2, LINE = 8192, HEAVY_RANK = 0, REGRID_INTERVAL = 5 };
static const double drift = 0.02; /* the heavy rank's extra seconds for each step since a remap */
static const double remap_cost = 2;
static const double short_step = 50e-6;

struct solver {
    const char *profile;
    MPI_Comm comm;
    qremap_mpi *advice;
    int age; /* steps since the latest remap */
    double clock;
};

static struct solver *current;
static double timeout;

double MPI_Wtime(void)
{
    return current->clock;
}

static double load_to_report(const char *mode, double busy, int rank, int ranks)
{
    if (strcmp(mode, "no-load") == 0)
        return QREMAP_NO_LOAD;
    if (strcmp(mode, "all-nan") == 0 || (strcmp(mode, "nan") == 0 && rank == ranks - 1))
        return NAN;
    return busy;
}

/* A regrid or a plan takes the last rank longest. */
static int ask(struct solver *solver, const char *mode, double load, int rank, int ranks)
{
    if (strcmp(mode, "regrid") == 0) {
        qremap_mpi_step_only(solver->advice, load);
        if (solver->age % REGRID_INTERVAL != 0)
            return 0;
        solver->clock += 100 + rank;
        return qremap_mpi_ask(solver->advice, 1 + rank, REGRID_INTERVAL, rank == 0 ? 3 : NAN);
    }
    int remap = qremap_mpi_step(solver->advice, load);
    if (!remap || strcmp(mode, "dry-run") != 0)
        return remap;
    solver->clock += rank == ranks - 1 ? 0.5 : 0.25;
    return qremap_mpi_ask_plan(solver->advice, 1 + 0.001 * rank);
}

/* In mode short, all is quicker, and the first and the last rank take turns at an extra tenth. */
static int step(struct solver *solver, const char *mode)
{
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(solver->comm, &rank);
    MPI_Comm_size(solver->comm, &ranks);
    bool is_short = strcmp(mode, "short") == 0;
    double second = is_short ? short_step : 1;
    double extra = is_short && rank == (solver->age % 2 ? ranks - 1 : 0) ? 0.1 : 0;
    solver->clock += second * (1 + extra + (rank == HEAVY_RANK ? drift * solver->age : 0));
    solver->age++;
    double busy = qremap_mpi_elapsed(solver->advice);
    int remap = ask(solver, mode, load_to_report(mode, busy, rank, ranks), rank, ranks);
    if (remap || strcmp(mode, "unasked") == 0) {
        solver->age = 0;
        solver->clock += second * (rank == ranks - 1 ? remap_cost : remap_cost / 2);
        qremap_mpi_remapped(solver->advice);
    }
    return remap;
}

/* The handles take turns. Each gets strings with a digit per step, and a count of long waits. */
static void run_steps(struct solver *solvers, int count, const char *mode, json_t *views)
{
    char advice[HANDLES][LINE] = {0};
    char sources[HANDLES][LINE] = {0};
    int waits[HANDLES] = {0};
    for (int i = 0; i < count; i++) {
        for (int handle = 0; handle < HANDLES; handle++) {
            current = &solvers[handle];
            MPI_Barrier(current->comm);
            double start = PMPI_Wtime();
            advice[handle][i] = (char)('0' + step(current, mode));
            sources[handle][i] = (char)('0' + qremap_mpi_source(current->advice));
            waits[handle] += PMPI_Wtime() - start > 0.9 * timeout;
        }
    }
    for (int handle = 0; handle < HANDLES; handle++)
        json_array_append_new(views, json_pack("{s:s, s:s, s:i}", "advice", advice[handle],
                                               "sources", sources[handle], "waits", waits[handle]));
}

/* Short steps, on rank 0 twice as long, in which no rank waits. Then all wait in a remap of 1 s. */
static void remap_ahead(struct solver *solver, int steps)
{
    int rank = 0;
    MPI_Comm_rank(solver->comm, &rank);
    double end = solver->clock + steps * 2 * short_step + 1;
    for (int i = 0; i < steps; i++) {
        solver->clock += (rank == HEAVY_RANK ? 2 : 1) * short_step;
        qremap_mpi_step_only(solver->advice, 1);
    }
    solver->clock = end;
    qremap_mpi_remapped(solver->advice);
}

static json_t *obey(struct solver *solvers, char *line)
{
    json_t *views = json_array();
    const char *command = strtok(line, " \n");
    const char *first = strtok(NULL, " \n");
    const char *second = strtok(NULL, " \n");
    const char *third = strtok(NULL, " \n");
    if (strcmp(command, "steps") == 0) {
        run_steps(solvers, (int)strtol(first, NULL, 10), second, views);
        return views;
    }
    for (current = solvers; current < solvers + HANDLES; current++) {
        if (strcmp(command, "close") == 0) {
            json_array_append_new(views,
                                  json_pack("{s:b}", "saved", !qremap_mpi_close(current->advice)));
            continue;
        }
        if (strcmp(command, "remap_ahead") == 0) {
            remap_ahead(current, (int)strtol(first, NULL, 10));
            continue;
        }
        if (strcmp(command, "weights") == 0) {
            json_array_append_new(views, json_real(qremap_mpi_weight(current->advice)));
            continue;
        }
        timeout = strtod(second, NULL);
        struct qremap_options options = {.socket = first,
                                         .timeout = timeout,
                                         .every = (int)strtol(third, NULL, 10),
                                         .unit = QREMAP_SECONDS};
        current->age = 0;
        current->advice = qremap_mpi_open(current->comm, current->profile, &options);
    }
    return views;
}

static void print_views(const json_t *views, int rank, int ranks)
{
    char own[LINE] = {0};
    char *all = calloc(ranks, LINE);
    json_dumpb(views, own, LINE - 1, JSON_COMPACT);
    MPI_Gather(own, LINE, MPI_CHAR, all, LINE, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (size_t i = 0; rank == 0 && i < (size_t)ranks; i++)
        printf("%c%s%s", i ? ',' : '[', all + i * LINE, i + 1 == (size_t)ranks ? "]\n" : "");
    fflush(stdout);
    free(all);
}

/* The other ranks sleep meanwhile, where MPI_Bcast would spin. */
static int read_command(char line[LINE], int rank)
{
    if (rank == 0 && !fgets(line, LINE, stdin))
        line[0] = '\0';
    MPI_Request request;
    int arrived = 0;
    MPI_Ibcast(line, LINE, MPI_CHAR, 0, MPI_COMM_WORLD, &request);
    while (MPI_Request_get_status(request, &arrived, MPI_STATUS_IGNORE) == MPI_SUCCESS && !arrived)
        usleep(5000);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return line[0] != '\0';
}

int main(int argc, char **argv)
{
    if (qremap_mpi_open(MPI_COMM_WORLD, "too early", NULL) ||
        qremap_mpi_open_fortran(0, "too early", NULL))
        abort();
    MPI_Init(&argc, &argv);
    if (qremap_mpi_open(MPI_COMM_NULL, "nobody", NULL) || qremap_mpi_step(NULL, 1))
        abort();

    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    static struct solver solvers[HANDLES] = {{.profile = "whole"}, {.profile = "half"}};
    solvers[0].comm = MPI_COMM_WORLD;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &solvers[1].comm);

    for (char line[LINE] = ""; read_command(line, rank);) {
        json_t *views = obey(solvers, line);
        print_views(views, rank, ranks);
        json_decref(views);
    }
    MPI_Comm_free(&solvers[1].comm);
    return MPI_Finalize();
}
