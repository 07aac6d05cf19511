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

// From one step to the next. Anything more is a stall of the machine, and no reason to move atoms.
const double GROWTH_LIMIT = 1.5;

} // namespace

LoadTimer::LoadTimer(LAMMPS *lmp) : Pointers(lmp)
{
}

double LoadTimer::Section::advance(double new_reading, int atoms)
{
    double step = std::max(new_reading - reading, 0.0);
    reading = new_reading;
    if (step > 0 && atoms > 0) {
        per_atom = per_atom > 0 ? std::min(step / atoms, GROWTH_LIMIT * per_atom) : step / atoms;
        seconds += per_atom * atoms;
    }
    return step;
}

// KSPACE is left out: ranks wait for each other inside it, which would hide the imbalance.
double LoadTimer::end_step()
{
    if (!timer->has_normal())
        return QREMAP_NO_LOAD;
    int atoms = atom->nlocal;
    atom_steps += atoms;
    fixes.advance(timer->get_wall(Timer::MODIFY), atoms);
    return forces.advance(timer->get_wall(Timer::PAIR) + timer->get_wall(Timer::BOND), atoms) +
           lists.advance(timer->get_wall(Timer::NEIGH), atoms) + fix_seconds_per_atom * atoms;
}

void LoadTimer::end_run()
{
    forces.reading = lists.reading = fixes.reading = 0;
}

double LoadTimer::take_relative_cost()
{
    // Ranks wait inside many fixes too, so all take the time of the rank that waited least.
    double least = atom_steps > 0 ? fixes.seconds / atom_steps : HUGE_VAL;
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, world);
    if (least < HUGE_VAL)
        fix_seconds_per_atom = least;

    double seconds = forces.seconds + lists.seconds + fix_seconds_per_atom * atom_steps;
    double totals[] = {seconds, atom_steps};
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_DOUBLE, MPI_SUM, world);
    double cost = seconds > 0 ? seconds / atom_steps * totals[1] / totals[0] : 1;
    forces.seconds = lists.seconds = fixes.seconds = atom_steps = 0;
    return std::min(std::max(cost, 1 / COST_LIMIT), COST_LIMIT);
}

} // namespace qremap_lammps
