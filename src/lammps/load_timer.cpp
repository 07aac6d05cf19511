#include "lammps/load_timer.h"

#include <lammps/atom.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>
#include <lammps/timer.h>
#include <qremap/qremap.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/clamp.h"

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

// An atom without neighbours takes about as long as this many pairs.
const double PAIRS_PER_ATOM = 2;

// Seconds over which a rank's speed is averaged. Briefer changes are no reason to move atoms.
const double AVERAGED = 0.05;

// Against the mean, both ways. A rank with hardly any atoms charges them with all its fixed costs.
const double COST_LIMIT = 20;

// Calls visit(atom's index, its neighbours) for each list that serves every step. Accelerator
// packages keep their lists elsewhere, and then all atoms of a rank count alike.
template <class Visit> void visit_lists(const LAMMPS *lmp, Visit visit)
{
    for (int index = 0; index < lmp->neighbor->nlist && !lmp->kokkos; index++) {
        const NeighList *list = lmp->neighbor->lists[index];
        if (list->occasional || !list->ilist || !list->numneigh)
            continue;
        for (int i = 0; i < list->inum; i++)
            visit(list->ilist[i], list->numneigh[list->ilist[i]]);
    }
}

} // namespace

LoadTimer::LoadTimer(LAMMPS *lmp) : Pointers(lmp)
{
}

double LoadTimer::count_pairs() const
{
    bigint listed = 0;
    visit_lists(lmp, [&listed](int /*index*/, int neighbours) { listed += neighbours; });
    return PAIRS_PER_ATOM * atom->nlocal + static_cast<double>(listed);
}

// Another fix may have added or deleted atoms since the lists were built.
void LoadTimer::count_pairs_of_atoms()
{
    pairs_of_atom.assign(atom->nlocal, PAIRS_PER_ATOM);
    visit_lists(lmp, [this](int index, int neighbours) {
        if (index < atom->nlocal)
            pairs_of_atom[index] += neighbours;
    });
}

void LoadTimer::end_step()
{
    steps++;
    in_run = true;
}

// KSPACE is left out: ranks wait for each other inside it, which would hide the imbalance.
void LoadTimer::measure()
{
    double count = std::exchange(steps, 0);
    if (count == 0 || !timer->has_normal())
        return;
    Timers now{timer->get_wall(Timer::PAIR) + timer->get_wall(Timer::BOND),
               timer->get_wall(Timer::NEIGH), timer->get_wall(Timer::MODIFY)};
    Timers spent{now.forces - reading.forces, now.lists - reading.lists, now.fixes - reading.fixes};
    reading = now;

    double retention = AVERAGED / (AVERAGED + spent.forces + spent.lists + spent.fixes);
    double pairs = count_pairs(), atoms = atom->nlocal;
    double builds = spent.lists > 0 ? 1 : 0; // that of a run's setup is not timed
    forces.add(spent.forces, count * pairs, retention);
    lists.add(spent.lists, pairs, retention);
    fixes.add(spent.fixes, count * atoms, retention);
    builds_per_step.add(builds, count, retention);
    load += (count * forces.value() + builds * lists.value()) * pairs +
            std::min(least_in_fixes, fixes.value()) * count * atoms;
}

void LoadTimer::end_run()
{
    measure();
    reading = {};
    if (std::exchange(in_run, false)) // the next run's setup may come without lists
        count_pairs_of_atoms();
}

double LoadTimer::take_load()
{
    double taken = std::exchange(load, 0);
    return timer->has_normal() ? taken : QREMAP_NO_LOAD;
}

std::vector<double> LoadTimer::atom_costs()
{
    if (in_run)
        count_pairs_of_atoms();

    // Ranks wait inside many fixes too, so all take the time of the rank that waited least.
    double least = fixes.value() > 0 ? fixes.value() : HUGE_VAL;
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, world);
    least_in_fixes = least < HUGE_VAL ? least : 0;

    // Atoms that have been added since the count get the mean.
    double per_pair = forces.value() + builds_per_step.value() * lists.value();
    size_t measured = per_pair > 0 ? std::min<size_t>(pairs_of_atom.size(), atom->nlocal) : 0;
    std::vector<double> costs(atom->nlocal, 1);
    double totals[] = {0, static_cast<double>(measured)};
    for (size_t i = 0; i < measured; i++) {
        costs[i] = least_in_fixes + per_pair * pairs_of_atom[i];
        totals[0] += costs[i];
    }
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_DOUBLE, MPI_SUM, world);
    double scale = totals[0] > 0 ? totals[1] / totals[0] : 0;
    for (size_t i = 0; i < measured; i++)
        costs[i] = clamp(costs[i] * scale, 1 / COST_LIMIT, COST_LIMIT);
    return costs;
}

} // namespace qremap_lammps
