// Reads this rank's compute time from LAMMPS's timers, and shares it out among the rank's atoms.
#ifndef QREMAP_LAMMPS_LOAD_TIMER_H
#define QREMAP_LAMMPS_LOAD_TIMER_H

#include <lammps/pointers.h>

#include <vector>

#include "lammps/rate.h"

namespace qremap_lammps
{

class LoadTimer : LAMMPS_NS::Pointers
{
  public:
    explicit LoadTimer(LAMMPS_NS::LAMMPS *lmp);

    void end_step();

    // Reads the timers. Once for each build of the neighbour lists, while these are still in use.
    void measure();

    // LAMMPS zeroes its timers before the next run.
    void end_run();

    // This rank's seconds measured since the previous call, or QREMAP_NO_LOAD without timers.
    double take_load();

    // Collective. Each own atom's seconds in a step, over the mean of all atoms.
    std::vector<double> atom_costs();

  private:
    struct Timers {
        double forces, lists, fixes;
    };

    double count_pairs() const;
    void count_pairs_of_atoms();

    Timers reading{};
    Rate forces; // per pair and step
    Rate lists;  // per pair and build
    Rate fixes;  // per atom and step
    FadingRatio builds_per_step;
    double least_in_fixes = 0; // of all ranks' rates, as of the latest atom_costs

    // In the neighbour lists, with an allowance for each atom itself.
    std::vector<double> pairs_of_atom;

    bool in_run = false; // that has made a step
    double steps = 0;    // since measure
    double load = 0;     // since take_load
};

} // namespace qremap_lammps

#endif
