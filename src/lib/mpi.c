/* The collective calls. The ranks' reports are reduced to rank 0, which alone has a qremap_job. */
#include <qremap/qremap-mpi.h>
#include <stdlib.h>

#include "lib/window.h"

enum { ROOT = 0 };

/* What some ranks measured. Those without a usable load do not count towards the loads. */
struct measure {
    double time;
    double max_load;
    double total_load;
    double loaded_ranks;
};

/* What rank 0 tells the others. */
struct verdict {
    int value;
    int source;
};

struct qremap_mpi {
    MPI_Comm comm; /* a duplicate, so that no message can meet one of the application's */
    MPI_Datatype measure_type;
    MPI_Op combine;
    qremap_job *job;
    enum qremap_source source;
    struct window window;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI dictates the signature. */
static void combine(void *inputs, void *outputs, int *count, MPI_Datatype *type)
{
    (void)type;
    const struct measure *from = inputs;
    struct measure *into = outputs;
    for (int i = 0; i < *count; i++) {
        into[i].time = fmax(into[i].time, from[i].time);
        into[i].max_load = fmax(into[i].max_load, from[i].max_load);
        into[i].total_load += from[i].total_load;
        into[i].loaded_ranks += from[i].loaded_ranks;
    }
}

/* All zero except on rank 0. */
static struct measure reduce(const qremap_mpi *mpi, double time, double load)
{
    struct measure own = {.time = time};
    struct measure all = {0};
    if (is_amount(load))
        own = (struct measure){time, load, load, 1};
    MPI_Reduce(&own, &all, 1, mpi->measure_type, mpi->combine, ROOT, mpi->comm);
    return all;
}

/* Returns rank 0's value. All ranks leave together, so the next step starts here. */
static int announce(qremap_mpi *mpi, int value)
{
    struct verdict verdict = {value, (int)qremap_source(mpi->job)};
    MPI_Bcast(&verdict, 2, MPI_INT, ROOT, mpi->comm);
    mpi->source = (enum qremap_source)verdict.source;
    window_restart(&mpi->window, MPI_Wtime());
    return verdict.value;
}

static bool mpi_is_running(void)
{
    int initialized = 0;
    int finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    return initialized && !finalized;
}

static bool is_usable(MPI_Comm comm)
{
    int is_inter = 1;
    if (mpi_is_running() && comm != MPI_COMM_NULL)
        MPI_Comm_test_inter(comm, &is_inter);
    return !is_inter;
}

/* Memory for every rank or for none. */
static qremap_mpi *allocate(MPI_Comm comm)
{
    qremap_mpi *mpi = calloc(1, sizeof *mpi);
    int all_have_it = mpi != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &all_have_it, 1, MPI_INT, MPI_LAND, comm);
    if (all_have_it)
        return mpi;
    free(mpi);
    return NULL;
}

qremap_mpi *qremap_mpi_open(MPI_Comm comm, const char *profile,
                            const struct qremap_options *options)
{
    qremap_mpi *mpi = is_usable(comm) ? allocate(comm) : NULL;
    if (!mpi)
        return NULL;
    MPI_Comm_dup(comm, &mpi->comm);
    MPI_Type_contiguous(sizeof(struct measure) / sizeof(double), MPI_DOUBLE, &mpi->measure_type);
    MPI_Type_commit(&mpi->measure_type);
    MPI_Op_create(combine, true, &mpi->combine);

    struct qremap_options chosen = options ? *options : (struct qremap_options){0};
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &chosen.ranks);
    if (rank == ROOT)
        mpi->job = qremap_open(profile, &chosen);
    int every = announce(mpi, chosen.every);
    mpi->window.length = every;
    return mpi;
}

qremap_mpi *qremap_mpi_open_fortran(int comm, const char *profile,
                                    const struct qremap_options *options)
{
    return mpi_is_running() ? qremap_mpi_open(MPI_Comm_f2c(comm), profile, options) : NULL;
}

int qremap_mpi_step(qremap_mpi *mpi, double load)
{
    if (qremap_mpi_source(mpi) == QREMAP_OFF || !window_add(&mpi->window, MPI_Wtime(), load, load))
        return 0;
    const struct window *window = &mpi->window;
    struct measure all = reduce(mpi, window->step_start - window->start, window->max_load);
    double mean_load = all.loaded_ranks > 0 ? all.total_load / all.loaded_ranks : QREMAP_NO_LOAD;
    return announce(mpi, qremap_report_step(mpi->job, all.time, all.max_load, mean_load));
}

void qremap_mpi_remapped(qremap_mpi *mpi)
{
    if (qremap_mpi_source(mpi) == QREMAP_OFF)
        return;
    qremap_report_remap(mpi->job, reduce(mpi, qremap_mpi_elapsed(mpi), QREMAP_NO_LOAD).time);
    announce(mpi, 0);
}

int qremap_mpi_close(qremap_mpi *mpi)
{
    if (!mpi)
        return -1;
    int outcome = qremap_close(mpi->job);
    mpi->job = NULL;
    if (mpi_is_running()) { /* a C++ destructor may well run after MPI_Finalize */
        outcome = announce(mpi, outcome);
        MPI_Op_free(&mpi->combine);
        MPI_Type_free(&mpi->measure_type);
        MPI_Comm_free(&mpi->comm);
    }
    free(mpi);
    return outcome;
}

double qremap_mpi_elapsed(const qremap_mpi *mpi)
{
    return qremap_mpi_source(mpi) == QREMAP_OFF ? 0 : MPI_Wtime() - mpi->window.step_start;
}

enum qremap_source qremap_mpi_source(const qremap_mpi *mpi)
{
    return mpi ? mpi->source : QREMAP_OFF;
}
