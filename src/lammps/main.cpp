// qremap-lammps: LAMMPS's `lmp`, with `fix balance` advised by qremap. See docs/lammps.md.
#include <lammps/input.h>
#include <lammps/lammps.h>
#include <lammps/library.h>
#include <mpi.h>

#include <cstdlib>
#include <exception>

#include "lammps/install.h"

// A LAMMPS without this header ends the process itself on an error.
#if __has_include(<lammps/exceptions.h>)
#include <lammps/exceptions.h>
#define HAVE_LAMMPS_EXCEPTIONS 1
#endif

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int status = EXIT_SUCCESS;
    try {
        // After an error it is left alone, as in lmp: deleting it needs every rank in a sound
        // state.
        auto *lmp = new LAMMPS_NS::LAMMPS(argc, argv, MPI_COMM_WORLD);
        qremap_lammps::install(lmp);
        lmp->input->file();
        delete lmp;
#ifdef HAVE_LAMMPS_EXCEPTIONS
    } catch (const LAMMPS_NS::LAMMPSAbortException &) { // on some ranks, which have told of it
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    } catch (const LAMMPS_NS::LAMMPSException &) { // on all ranks
        status = EXIT_FAILURE;
#endif
    } catch (const std::exception &error) {
        std::fprintf(stderr, "qremap-lammps: %s\n", error.what());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    lammps_kokkos_finalize();
    lammps_python_finalize();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
