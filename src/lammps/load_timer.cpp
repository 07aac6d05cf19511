#include "lammps/load_timer.h"

#include <lammps/atom.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>
#include <lammps/timer.h>
#include <qremap/qremap.h>

#include <algorithm>
#include <cmath>
#include <utility>

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

// An atom without neighbours takes about as long as this many pairs.
const double PAIRS_PER_ATOM = 2;

// From one reading to the next. More is a stall of the machine, and no reason to move atoms.
const double GROWTH_LIMIT = 1.5;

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

double LoadTimer::Section::advance(double new_reading, double work)
{
    double elapsed = std::max(new_reading - reading, 0.0);
    reading = new_reading;
    if (elapsed > 0 && work > 0) {
        double usual = rate > 0 ? std::min(elapsed, GROWTH_LIMIT * rate * work) : elapsed;
        seconds += usual;
        rate = usual / work;
    }
    return elapsed;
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
    double pairs = count_pairs(), atoms = atom->nlocal;
    atom_steps += count * atoms;
    pair_steps += count * pairs;
    double in_forces = timer->get_wall(Timer::PAIR) + timer->get_wall(Timer::BOND);
    double in_fixes = fixes.advance(timer->get_wall(Timer::MODIFY), count * atoms);
    load += forces.advance(in_forces, count * pairs) +
            lists.advance(timer->get_wall(Timer::NEIGH), pairs) +
            std::min(in_fixes, fix_seconds_per_atom * count * atoms);
}

void LoadTimer::end_run()
{
    measure();
    forces.reading = lists.reading = fixes.reading = 0;
    if (std::exchange(in_run, false)) // the next run's setup may come without lists
        count_pairs_of_atoms();
}

double LoadTimer::take_load()
{
    double taken = std::exchange(load, 0);
    return timer->has_normal() ? taken : QREMAP_NO_LOAD;
}

std::vector<double> LoadTimer::take_atom_costs()
{
    if (in_run)
        count_pairs_of_atoms();

    // Ranks wait inside many fixes too, so all take the time of the rank that waited least.
    double least = atom_steps > 0 ? fixes.seconds / atom_steps : HUGE_VAL;
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, world);
    if (least < HUGE_VAL)
        fix_seconds_per_atom = least;

    // Atoms that have been added since the count get the mean.
    double seconds_per_pair = pair_steps > 0 ? (forces.seconds + lists.seconds) / pair_steps : 0;
    size_t measured = pair_steps > 0 ? std::min<size_t>(pairs_of_atom.size(), atom->nlocal) : 0;
    std::vector<double> costs(atom->nlocal, 1);
    double totals[] = {0, static_cast<double>(measured)};
    for (size_t i = 0; i < measured; i++) {
        costs[i] = fix_seconds_per_atom + seconds_per_pair * pairs_of_atom[i];
        totals[0] += costs[i];
    }
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_DOUBLE, MPI_SUM, world);
    double scale = totals[0] > 0 ? totals[1] / totals[0] : 0;
    for (size_t i = 0; i < measured; i++)
        costs[i] = std::min(std::max(costs[i] * scale, 1 / COST_LIMIT), COST_LIMIT);

    forces.seconds = lists.seconds = fixes.seconds = atom_steps = pair_steps = 0;
    return costs;
}

} // namespace qremap_lammps
