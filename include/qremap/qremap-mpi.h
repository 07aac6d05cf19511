/*
 * libqremap-mpi: advice on when to rebalance an MPI program. See qremap_mpi(3).
 * Open, step, remapped and close are collective, and give every rank the same answer.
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
 * Ends a step, which began when the previous call returned. `load` is this rank's share of it, or
 * QREMAP_NO_LOAD. Returns 1 to advise a remap, else 0.
 */
int qremap_mpi_step(qremap_mpi *mpi, double load);

/* Ends a remap, asked for or not, which began when the previous call returned. */
void qremap_mpi_remapped(qremap_mpi *mpi);

/* Frees the handle. Returns 0 if the daemon confirmed that what it learned is on disk, else -1. */
int qremap_mpi_close(qremap_mpi *mpi);

/* Seconds since this rank's step began: its load, if read before the step waits for other ranks. */
double qremap_mpi_elapsed(const qremap_mpi *mpi);

/* Who gave the latest advice. Not collective. */
enum qremap_source qremap_mpi_source(const qremap_mpi *mpi);

#ifdef __cplusplus
}
#endif

#endif
