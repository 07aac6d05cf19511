/* The collective calls: those of libqremap, with a communicator for their group. */
#include <qremap/qremap-mpi.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "lib/group.h"

enum { ROOT = 0 };

struct qremap_mpi {
    struct group group; /* first, so that the collectives find the rest */
    MPI_Comm comm;      /* a duplicate, so that no message can meet one of the application's */
    MPI_Op add_statistics;
    qremap_job *job;

    /* MPI may use these buffers for as long as their requests are not null. */
    MPI_Request reducing, broadcasting;
    struct measurements own, reduced;
    struct verdict verdict;
};

/* The group */

/*
 * One reduction takes both the maxima and the sums. It is of plain doubles, because SimGrid's
 * MPI_Ireduce ignores the other ranks' part of a derived type. So maxima travel as negative
 * numbers.
 */
static struct measurements negate_maxima(struct measurements measured)
{
    for (size_t i = 0; i < MEASURED_STATISTICS; i++)
        measured.of[i].max = -measured.of[i].max;
    return measured;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI dictates the signature. */
static void add_statistics(void *inputs, void *outputs, int *count, MPI_Datatype *type)
{
    (void)type;
    const double *from = inputs;
    double *into = outputs;
    for (int i = 0; i < *count; i++)
        into[i] = from[i] < 0 ? lesser(into[i], from[i]) : into[i] + from[i];
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it looks at one function at a time. */
static void start_reduce(struct group *group, const struct measurements *measured, bool waits)
{
    qremap_mpi *mpi = (qremap_mpi *)group;
    int count = sizeof mpi->own / sizeof(double);
    mpi->own = negate_maxima(*measured);
    if (waits) /* which is quicker */
        MPI_Reduce(&mpi->own, &mpi->reduced, count, MPI_DOUBLE, mpi->add_statistics, ROOT,
                   mpi->comm);
    else
        MPI_Ireduce(&mpi->own, &mpi->reduced, count, MPI_DOUBLE, mpi->add_statistics, ROOT,
                    mpi->comm, &mpi->reducing);
}

static void finish_reduce(struct group *group, struct measurements *measured)
{
    qremap_mpi *mpi = (qremap_mpi *)group;
    MPI_Wait(&mpi->reducing, MPI_STATUS_IGNORE);
    if (group->is_root)
        *measured = negate_maxima(mpi->reduced);
}

static void start_broadcast(struct group *group, const struct verdict *verdict)
{
    qremap_mpi *mpi = (qremap_mpi *)group;
    mpi->verdict = *verdict;
    MPI_Ibcast(&mpi->verdict, sizeof mpi->verdict, MPI_BYTE, ROOT, mpi->comm, &mpi->broadcasting);
}

static void finish_broadcast(struct group *group, struct verdict *verdict)
{
    qremap_mpi *mpi = (qremap_mpi *)group;
    MPI_Wait(&mpi->broadcasting, MPI_STATUS_IGNORE);
    *verdict = mpi->verdict;
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void sum_to_all(const void *mpi, double *values, size_t count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM,
                  ((const qremap_mpi *)mpi)->comm);
}

static void max_to_all(const void *mpi, double *values, size_t count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_MAX,
                  ((const qremap_mpi *)mpi)->comm);
}

static void broadcast(const struct group *group, void *bytes, size_t size)
{
    MPI_Bcast(bytes, (int)size, MPI_BYTE, ROOT, ((const qremap_mpi *)group)->comm);
}

/* Whether MPI can be used */

/*
 * The two families of MPI share their functions' names, but not their handles. The program's own
 * MPI gets our calls, and this one needs no handle.
 */
static bool is_other_mpi(void)
{
    char version[16384] = ""; /* more than either family writes */
    int length = 0;
    MPI_Get_library_version(version, &length);
#ifdef OPEN_MPI
    const char *message = "libqremap-mpi was built for Open MPI, but this program runs with an MPI "
                          "of the MPICH family; no remap is advised until it is rebuilt with yours";
    bool other =
        strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel(R) MPI");
#else
    const char *message =
        "libqremap-mpi was built for the MPICH family, but this program runs with "
        "Open MPI; no remap is advised until it is rebuilt with yours";
    bool other = strstr(version, "Open MPI") != NULL;
#endif
    if (other)
        qremap_internal_warn(message);
    return other;
}

static bool is_initialized(void)
{
    int initialized = 0;
    MPI_Initialized(&initialized);
    return initialized;
}

static bool is_finalized(void)
{
    int finalized = 0;
    MPI_Finalized(&finalized);
    return finalized;
}

/* Without MPI_Init, a communicator that is not predefined can only have come from a session. */
static bool is_alive(bool is_predefined)
{
#ifdef MPI_SESSION_NULL
    if (!is_initialized())
        return !is_predefined;
#endif
    (void)is_predefined;
    return is_initialized() && !is_finalized();
}

static bool is_usable(MPI_Comm comm)
{
    int is_inter = 1;
    if (comm != MPI_COMM_NULL && is_alive(comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF))
        MPI_Comm_test_inter(comm, &is_inter);
    return !is_inter;
}

/* Opening and closing */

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

static qremap_mpi *open_job(MPI_Comm comm, const char *profile,
                            const struct qremap_options *options)
{
    qremap_mpi *mpi = is_usable(comm) ? allocate(comm) : NULL;
    if (!mpi) {
        qremap_internal_warn("cannot open a job: it needs a running MPI, an intracommunicator and "
                             "a little memory; no remap is advised");
        return NULL;
    }
    MPI_Comm_dup(comm, &mpi->comm);
    MPI_Op_create(add_statistics, true, &mpi->add_statistics);

    struct qremap_options chosen = options ? *options : (struct qremap_options){0};
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &chosen.ranks);
    mpi->reducing = mpi->broadcasting = MPI_REQUEST_NULL;
    mpi->group = (struct group){.is_root = rank == ROOT,
                                .now = MPI_Wtime,
                                .start_reduce = start_reduce,
                                .finish_reduce = finish_reduce,
                                .start_broadcast = start_broadcast,
                                .finish_broadcast = finish_broadcast,
                                .broadcast = broadcast,
                                .to_all = {sum_to_all, max_to_all, mpi, (size_t)rank}};
    mpi->job = qremap_internal_open(&mpi->group, profile, &chosen);
    if (mpi->job)
        return mpi;
    qremap_mpi_close(mpi);
    return NULL;
}

/* A null communicator is how a rank stands aside, so it gets no message. */
qremap_mpi *qremap_mpi_open(MPI_Comm comm, const char *profile,
                            const struct qremap_options *options)
{
    return is_other_mpi() || comm == MPI_COMM_NULL ? NULL : open_job(comm, profile, options);
}

qremap_mpi *qremap_mpi_open_fortran(int comm, const char *profile,
                                    const struct qremap_options *options)
{
    if (is_other_mpi())
        return NULL;
    /* Open MPI aborts on converting its predefined handles, 0 to 2, while it is not running. */
    if (!is_alive(comm >= 0 && comm <= 2))
        return open_job(MPI_COMM_NULL, profile, options);
    return qremap_mpi_open(MPI_Comm_f2c(comm), profile, options);
}

/*
 * Leaves MPI's objects to MPI, since freeing a communicator is collective. So it is with the
 * buffers of an exchange under way, which cannot be cancelled.
 */
int qremap_mpi_close_local(qremap_mpi *mpi)
{
    if (!mpi)
        return -1;
    mpi->group = (struct group){.is_root = mpi->group.is_root, .now = clock_now};
    int outcome = qremap_close(mpi->job);
    if (mpi->reducing == MPI_REQUEST_NULL && mpi->broadcasting == MPI_REQUEST_NULL)
        free(mpi);
    return outcome;
}

int qremap_mpi_close(qremap_mpi *mpi)
{
    if (!mpi || is_finalized()) /* a C++ destructor may well run that late */
        return qremap_mpi_close_local(mpi);
    int outcome = qremap_close(mpi->job);
    MPI_Op_free(&mpi->add_statistics);
    MPI_Comm_free(&mpi->comm);
    free(mpi);
    return outcome;
}

/* The other calls. Each rank is a process with one worker. */

static qremap_job *job_of(const qremap_mpi *mpi)
{
    return mpi ? mpi->job : NULL;
}

int qremap_mpi_end_step(qremap_mpi *mpi, double load, const double *counts,
                        const struct qremap_step_options *options)
{
    return qremap_end_step(job_of(mpi), &load, counts, 1, options);
}

int qremap_mpi_item_weights(qremap_mpi *mpi, double *weights)
{
    double unused[QREMAP_MAX_KINDS]; /* a rank that wants none must still take part */
    return qremap_item_weights(job_of(mpi), weights ? weights : unused, 1);
}

int qremap_mpi_step(qremap_mpi *mpi, double load)
{
    return qremap_mpi_end_step(mpi, load, NULL, NULL);
}

void qremap_mpi_step_only(qremap_mpi *mpi, double load)
{
    qremap_mpi_end_step(mpi, load, NULL, &(struct qremap_step_options){.cannot_remap = true});
}

int qremap_mpi_ask(qremap_mpi *mpi, double coming_load, int steps_to_next, double remap_cost)
{
    return qremap_ask(job_of(mpi), coming_load, coming_load, steps_to_next, remap_cost);
}

int qremap_mpi_ask_plan(qremap_mpi *mpi, double planned_load)
{
    return qremap_ask_plan(job_of(mpi), planned_load);
}

double qremap_mpi_weight(qremap_mpi *mpi)
{
    double weight = 1;
    qremap_weights(job_of(mpi), &weight, 1);
    return weight;
}

void qremap_mpi_remapped(qremap_mpi *mpi)
{
    qremap_remapped(job_of(mpi));
}

void qremap_mpi_pause(qremap_mpi *mpi)
{
    qremap_pause(job_of(mpi));
}

void qremap_mpi_resume(qremap_mpi *mpi)
{
    qremap_resume(job_of(mpi));
}

double qremap_mpi_elapsed(const qremap_mpi *mpi)
{
    return qremap_internal_elapsed(job_of(mpi));
}

void qremap_mpi_set_elapsed(qremap_mpi *mpi, double seconds)
{
    qremap_set_elapsed(job_of(mpi), seconds);
}

void qremap_mpi_set_steps(qremap_mpi *mpi, int count)
{
    qremap_set_steps(job_of(mpi), count);
}

enum qremap_source qremap_mpi_source(const qremap_mpi *mpi)
{
    return qremap_source(job_of(mpi));
}
