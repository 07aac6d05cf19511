/*
 * libqremap-mpi: advice on when to remap an MPI program, and with what weights. See qremap_mpi(3).
 * Calls are collective, and give every rank the same advice, unless they are marked as local.
 */
#ifndef QREMAP_QREMAP_MPI_H
#define QREMAP_QREMAP_MPI_H

#include <mpi.h>
#include <qremap/qremap.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct qremap_mpi qremap_mpi;

/*
 * Only rank 0's profile, options and environment count. `options` may be NULL.
 * Returns NULL if `comm` is unusable or memory is short; every call accepts a NULL handle.
 */
qremap_mpi *qremap_mpi_open(MPI_Comm comm, const char *profile,
                            const struct qremap_options *options);

/* The same for the integer handle of a Fortran communicator. */
qremap_mpi *qremap_mpi_open_fortran(int comm, const char *profile,
                                    const struct qremap_options *options);

/*
 * Ends a step, given this rank's load (or QREMAP_NO_LOAD) and its count of each kind. Each pointer
 * may be NULL. All ranks give the same `steps` and `cannot_remap`. Returns 1 to advise a remap.
 */
int qremap_mpi_end_step(qremap_mpi *mpi, double load, const double *counts,
                        const struct qremap_step_options *options);

/*
 * Aims the remap that is about to happen: weights[kind] is that of one item which this rank now
 * holds. Returns 1 if they were learned. Else all are 1, and it returns 0.
 */
int qremap_mpi_item_weights(qremap_mpi *mpi, double *weights);

/* Ends a remap, advised or not, which began when the previous call returned. */
void qremap_mpi_remapped(qremap_mpi *mpi);

/* Frees the handle. Returns 0 if the daemon confirmed that what it learned is on disk, else -1. */
int qremap_mpi_close(qremap_mpi *mpi);

/* For programs that have weights of their own, can remap only now and then, or know more */

/*
 * A remap is possible now: returns 1 to advise it. `coming_load` is what this rank will have in a
 * step without it, and `remap_cost` is its seconds right now. Each may be QREMAP_UNKNOWN.
 * The time since the previous call, such as a regrid's, is left out.
 */
int qremap_mpi_ask(qremap_mpi *mpi, double coming_load, int steps_to_next, double remap_cost);

/*
 * Ends the working out of a mapping, which began when the previous call returned. The greatest
 * `planned_load` counts: pass this rank's load under the mapping, or the busiest rank's.
 * Returns 1 to adopt the mapping, and 0 to turn it down.
 */
int qremap_mpi_ask_plan(qremap_mpi *mpi, double planned_load);

/*
 * Aims the remap that is about to happen: multiply the weight of all the work that this rank holds
 * by this factor, and partition as usual. It is always positive, and 1 where it cannot help.
 */
double qremap_mpi_weight(qremap_mpi *mpi);

/* Local calls */

/*
 * qremap_mpi_resume leaves out the time since the previous call, such as that of output. To leave
 * out the middle of a step or remap, make that previous call qremap_mpi_pause.
 */
void qremap_mpi_pause(qremap_mpi *mpi);
void qremap_mpi_resume(qremap_mpi *mpi);

/* Seconds since this rank's step began: its load, if read before the step waits for other ranks. */
double qremap_mpi_elapsed(const qremap_mpi *mpi);

/* Gives the seconds of the step, plan or remap that the next call ends, in place of the clock's. */
void qremap_mpi_set_elapsed(qremap_mpi *mpi, double seconds);

/* qremap_mpi_close for a rank that cannot count on the others, as when an exception unwinds. */
int qremap_mpi_close_local(qremap_mpi *mpi);

/* Who gave the latest advice. */
enum qremap_source qremap_mpi_source(const qremap_mpi *mpi);

/* Shorthands for qremap_mpi_end_step without counts. The second sets `cannot_remap`. */
int qremap_mpi_step(qremap_mpi *mpi, double load);
void qremap_mpi_step_only(qremap_mpi *mpi, double load);

/* Gives `steps` for the next call that ends a step. It does not communicate. */
void qremap_mpi_set_steps(qremap_mpi *mpi, int count);

#ifdef __cplusplus
}
#endif

#endif
