#include "lammps/load_timer.h"

#include <lammps/atom.h>
#include <lammps/timer.h>
#include <qremap/qremap.h>

#include <algorithm>
#include <cmath>

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

// A rank with hardly any atoms charges them with all of its fixed costs.
const double COST_LIMIT = 10;

} // namespace

LoadTimer::LoadTimer(LAMMPS *lmp) : Pointers(lmp)
{
}

void LoadTimer::end_run()
{
    last_reading = {};
}

// KSPACE is left out: ranks wait for each other inside it, which would hide the imbalance.
double LoadTimer::end_step()
{
    if (!timer->has_normal())
        return QREMAP_NO_LOAD;
    Seconds reading;
    reading.forces =
        timer->get_wall(Timer::PAIR) + timer->get_wall(Timer::BOND) + timer->get_wall(Timer::NEIGH);
    reading.fixes = timer->get_wall(Timer::MODIFY);
    double forces = std::max(reading.forces - last_reading.forces, 0.0);
    cycle.forces += forces;
    cycle.fixes += std::max(reading.fixes - last_reading.fixes, 0.0);
    atom_steps += atom->nlocal;
    last_reading = reading;
    return forces + fix_seconds_per_atom * atom->nlocal;
}

double LoadTimer::take_relative_cost()
{
    // Ranks wait inside many fixes too, so all take the time of the rank that waited least.
    double least = atom_steps > 0 ? cycle.fixes / atom_steps : HUGE_VAL;
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, world);
    if (least < HUGE_VAL)
        fix_seconds_per_atom = least;

    double seconds = cycle.forces + fix_seconds_per_atom * atom_steps;
    double totals[] = {seconds, atom_steps};
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_DOUBLE, MPI_SUM, world);
    double cost = seconds > 0 && atom_steps > 0 ? seconds / atom_steps * totals[1] / totals[0] : 1;
    cycle = {};
    atom_steps = 0;
    return std::min(std::max(cost, 1 / COST_LIMIT), COST_LIMIT);
}

} // namespace qremap_lammps
