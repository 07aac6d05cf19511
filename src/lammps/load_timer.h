// Reads this rank's compute time from LAMMPS's timers, and shares it out among the rank's atoms.
#ifndef QREMAP_LAMMPS_LOAD_TIMER_H
#define QREMAP_LAMMPS_LOAD_TIMER_H

#include <lammps/pointers.h>

#include <vector>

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

    // Collective. Each own atom's seconds since the previous call, over the mean of all atoms.
    std::vector<double> take_atom_costs();

  private:
    // The part of a step that has one of the timers.
    struct Section {
        double reading = 0;
        double rate = 0;    // seconds per unit of work, at the latest reading
        double seconds = 0; // since take_atom_costs, without stalls

        // Returns the seconds since the previous reading.
        double advance(double new_reading, double work);
    };

    double count_pairs() const;
    void count_pairs_of_atoms();

    Section forces, lists, fixes;
    double fix_seconds_per_atom = 0;

    // In the neighbour lists, with an allowance for each atom itself.
    std::vector<double> pairs_of_atom;

    bool in_run = false; // that has made a step
    double steps = 0;    // since measure
    double load = 0;     // since take_load

    // Summed over the steps since take_atom_costs.
    double atom_steps = 0;
    double pair_steps = 0;
};

} // namespace qremap_lammps

#endif
