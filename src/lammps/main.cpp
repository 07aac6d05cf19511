// qremap-lammps: LAMMPS's `lmp`, with `fix balance` advised by qremap. See docs/lammps.md.
#include <dlfcn.h>
#include <lammps/input.h>
#include <lammps/lammps.h>
#include <lammps/library.h>
#include <mpi.h>

#include <cstdlib>
#include <cstring>
#include <exception>

#include "lammps/fix_advised_balance.h"
#include "lammps/install.h"
#include "lammps/styles.h"

// A LAMMPS without this header ends the process itself on an error.
#if __has_include(<lammps/exceptions.h>)
#include <lammps/exceptions.h>
#define HAVE_LAMMPS_EXCEPTIONS 1
#endif

static LAMMPS_NS::LAMMPS *lammps;

// `comm_style` is in no table of styles, so the dynamic linker puts this before Input::comm_style.
// It is never called where LAMMPS is linked statically, or binds its own functions.
#define COMM_STYLE "_ZN9LAMMPS_NS5Input10comm_styleEv"
[[gnu::weak]] void comm_style(LAMMPS_NS::Input *input) asm(COMM_STYLE);

void comm_style(LAMMPS_NS::Input *input)
{
    if (input == lammps->input && input->narg > 0 && std::strcmp(input->arg[0], "brick") == 0)
        for (LAMMPS_NS::Fix *fix : FIXES(lammps->modify))
            if (auto *advised = dynamic_cast<qremap_lammps::FixAdvisedBalance *>(fix))
                advised->undo_tiles();
    reinterpret_cast<decltype(&comm_style)>(dlsym(RTLD_NEXT, COMM_STYLE))(input);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int status = EXIT_SUCCESS;
    try {
        lammps = new LAMMPS_NS::LAMMPS(argc, argv, MPI_COMM_WORLD);
        qremap_lammps::install(lammps);
        lammps->input->file();
        delete lammps; // not after an error, as in lmp: that needs every rank in a sound state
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
