// Reads this rank's work from LAMMPS's timers and neighbour lists, with no call in each step.
#ifndef QREMAP_LAMMPS_LOAD_TIMER_H
#define QREMAP_LAMMPS_LOAD_TIMER_H

#include <lammps/pointers.h>

#include <vector>

#include "lammps/work.h"

namespace qremap_lammps
{

class LoadTimer : LAMMPS_NS::Pointers
{
  public:
    using Pointers::Pointers;

    // Not called for a run with `pre no`.
    void start_run();

    // Collective. Adds the steps before the present one, while their lists are still in use.
    void measure();

    // Leaves out the time since the previous call, which was spent inside a fix.
    void resume();

    // The same for time that LAMMPS also books elsewhere.
    void restart_clock();

    // Collective. Adds the run's last steps.
    void end_run();

    // What has been added, for the caller to clear. Without timers the load is QREMAP_NO_LOAD.
    Work work{};

    // As of the latest steps added. Fixes and commands may have added or deleted atoms since.
    std::vector<int> pairs_of_atom;

  private:
    struct Timers {
        double forces, fixes, output;
    };

    void add_steps(LAMMPS_NS::bigint last, double seconds_of_run);
    double busy_in_fixes(double seconds, double atom_steps);
    void count_pairs();

    LAMMPS_NS::bigint last_step = 0; // that has been added, or 0 between runs
    double started = MPI_Wtime();
    Timers reading{};

    unsigned readings = 0;
    double fix_seconds = 0, fix_atom_steps = 0; // since the ranks compared them
    double least_in_fixes = 0;                  // seconds for an atom and a step
};

} // namespace qremap_lammps

#endif
