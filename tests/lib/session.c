/* A job in an MPI-4 session, with no MPI_Init. Succeeds if the daemon confirms it. */
#include <qremap/qremap-mpi.h>
#include <stdlib.h>

int main(void)
{
    int outcome = EXIT_FAILURE;
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "solver", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);

    qremap_mpi *advice = qremap_mpi_open(comm, "session", NULL);
    for (int step = 0; step < 20; step++)
        qremap_mpi_step(advice, 1);
    if (qremap_mpi_close(advice) == 0)
        outcome = EXIT_SUCCESS;

    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
#endif
    return outcome;
}
