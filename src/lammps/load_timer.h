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

    // LAMMPS zeroes its timers before the next one.
    void end_run();

    // This rank's seconds in the step that ends, or QREMAP_NO_LOAD if the input has no timers.
    double end_step();

    // Collective. This rank's seconds per atom since the previous call, over those of all atoms.
    double take_relative_cost();

  private:
    struct Seconds {
        double forces = 0; // and neighbour lists
        double fixes = 0;
    };
    Seconds last_reading;
    Seconds cycle;
    double atom_steps = 0; // in the cycle
    double fix_seconds_per_atom = 0;
};

} // namespace qremap_lammps

#endif
