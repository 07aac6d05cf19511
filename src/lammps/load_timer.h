// Reads this rank's compute time from LAMMPS's timers.
#ifndef QREMAP_LAMMPS_LOAD_TIMER_H
#define QREMAP_LAMMPS_LOAD_TIMER_H

#include <lammps/pointers.h>

namespace qremap_lammps
{

class LoadTimer : LAMMPS_NS::Pointers
{
  public:
    explicit LoadTimer(LAMMPS_NS::LAMMPS *lmp);

    // This rank's seconds in the step that ends, or QREMAP_NO_LOAD if the input has no timers.
    double end_step();

    // LAMMPS zeroes its timers before the next run.
    void end_run();

    // Collective. This rank's seconds per atom since the previous call, over those of all atoms.
    double take_relative_cost();

  private:
    // One part of a step.
    struct Section {
        double reading = 0;  // of its timer
        double per_atom = 0; // in the latest step that had this part
        double seconds = 0;  // since take_relative_cost, without stalls

        // Returns the step's seconds.
        double advance(double new_reading, int atoms);
    };

    Section forces, lists, fixes;
    double atom_steps = 0;
    double fix_seconds_per_atom = 0;
};

} // namespace qremap_lammps

#endif
