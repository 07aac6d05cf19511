#include "lammps/load_timer.h"

#include <lammps/atom.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>
#include <lammps/timer.h>
#include <lammps/update.h>
#include <qremap/qremap.h>

#include <numeric>
#include <utility>

using namespace LAMMPS_NS;

namespace qremap_lammps
{

// LAMMPS zeroes its timers for each run.
void LoadTimer::start_run()
{
    last_step = update->ntimestep;
    started = MPI_Wtime();
    reading = {};
}

void LoadTimer::measure()
{
    add_steps(update->ntimestep - 1, timer->elapsed(Timer::TOTAL));
}

void LoadTimer::resume()
{
    double now = MPI_Wtime();
    reading.fixes += now - std::exchange(started, now);
}

void LoadTimer::restart_clock()
{
    started = MPI_Wtime();
}

void LoadTimer::end_run()
{
    if (update->whichflag == 1) // and not a minimization
        add_steps(update->ntimestep, timer->get_wall(Timer::TOTAL));
    last_step = 0;
    reading = {};
}

// KSPACE is left out: ranks wait for each other inside it, which would hide the imbalance.
void LoadTimer::add_steps(bigint last, double seconds_of_run)
{
    auto steps = static_cast<double>(last - std::max(last_step, update->firststep));
    if (steps <= 0)
        return;
    last_step = last;
    Timers before =
        std::exchange(reading, {timer->get_wall(Timer::PAIR) + timer->get_wall(Timer::BOND) +
                                    timer->get_wall(Timer::NEIGH),
                                timer->get_wall(Timer::MODIFY), timer->get_wall(Timer::OUTPUT)});
    double now = MPI_Wtime(), seconds = now - std::exchange(started, now);
    if (timer->has_loop())
        seconds = std::min(seconds, seconds_of_run);
    seconds = std::max(seconds - std::max(reading.output - before.output, 0.0), 0.0);
    double load = std::max(reading.forces - before.forces, 0.0) +
                  busy_in_fixes(std::max(reading.fixes - before.fixes, 0.0), steps * atom->nlocal);

    count_pairs();
    work.steps += steps;
    work.seconds += seconds;
    work.atoms = atom->nlocal;
    work.pairs = std::accumulate(pairs_of_atom.begin(), pairs_of_atom.end(), 0.0);
    // Under KOKKOS the timers miss the kernels that are still running.
    bool timed = timer->has_normal() && !lmp->kokkos && work.load >= 0;
    work.load = timed ? work.load + std::min(load, seconds) : QREMAP_NO_LOAD;
}

// Ranks wait inside many fixes too, so all go by the rank with the least time for an atom.
double LoadTimer::busy_in_fixes(double seconds, double atom_steps)
{
    const unsigned readings_per_comparison = 16;
    fix_seconds += seconds;
    fix_atom_steps += atom_steps;
    if (readings++ % readings_per_comparison == 0) {
        least_in_fixes = fix_atom_steps > 0 ? fix_seconds / fix_atom_steps : 1;
        MPI_Allreduce(MPI_IN_PLACE, &least_in_fixes, 1, MPI_DOUBLE, MPI_MIN, world);
        fix_seconds = fix_atom_steps = 0;
    }
    return std::min(seconds, least_in_fixes * atom_steps);
}

// In the lists that serve every step. Accelerator packages keep theirs elsewhere.
void LoadTimer::count_pairs()
{
    pairs_of_atom.assign(atom->nlocal, 0);
    for (int index = 0; index < neighbor->nlist && !lmp->kokkos; index++) {
        const NeighList *list = neighbor->lists[index];
        if (list->occasional || !list->ilist || !list->numneigh)
            continue;
        for (int i = 0; i < list->inum; i++)
            if (list->ilist[i] < atom->nlocal)
                pairs_of_atom[list->ilist[i]] += list->numneigh[list->ilist[i]];
    }
}

} // namespace qremap_lammps
