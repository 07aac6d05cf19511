// The two things that the driver needs and LAMMPS's C interface lacks, from its public classes.
#include "internals.h"

#define LMP_UTILS_H // leaves out the one header that uses fmt: see fmt/format.h
#include <lammps/fix.h>
#include <lammps/lammps.h>
#include <lammps/modify.h>
#include <lammps/update.h>

#include <cstring>

using LAMMPS_NS::LAMMPS;

enum phase internals_phase(void *lammps)
{
    const auto *update = static_cast<LAMMPS *>(lammps)->update;
    if (update->whichflag != 1)
        return PHASE_MINIMIZE;
    return update->setupflag ? PHASE_SETUP : PHASE_STEP;
}

void internals_balance_next_step(void *lammps)
{
    const auto *instance = static_cast<LAMMPS *>(lammps);
    for (int i = 0; i < instance->modify->nfix; i++)
        if (std::strcmp(instance->modify->fix[i]->style, "balance") == 0)
            instance->modify->fix[i]->next_reneighbor = instance->update->ntimestep + 1;
}
