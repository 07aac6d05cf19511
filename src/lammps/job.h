// The job of one fix: reports its steps and remaps, and gets the advice and the weights.
#ifndef QREMAP_LAMMPS_JOB_H
#define QREMAP_LAMMPS_JOB_H

#include <qremap/qremap-mpi.h>

#include <string>
#include <vector>

#include "lammps/load_timer.h"

namespace qremap_lammps
{

// Every call is collective.
class Job : LAMMPS_NS::Pointers
{
  public:
    // If the input gives weights, qremap learns no costs, and only adds a factor for each rank.
    Job(LAMMPS_NS::LAMMPS *lmp, std::string fix_id, bool weighted);
    ~Job() override;

    bool is_on() const;
    bool follows_own_rule() const;

    // Reports the steps that `loads` has added. Returns whether a remap is advised.
    bool report(bool can_remap);

    // For each of this rank's atoms. Negative for those that have come since the latest steps.
    std::vector<double> atom_weights();

    // Counts a remap that began at the latest report, and that `end_remap` will end.
    void count_remap();
    void end_remap();

    LoadTimer loads;
    LAMMPS_NS::bigint steps = 0;

  private:
    enum Rule { QREMAP, RIVAL, OWN };

    static int close_at_finalize(MPI_Comm self, int key, void *job, void *unused);
    void close();
    bool has_been_uneven(const Work &own);

    std::string fix_id;
    bool weighted;
    qremap_mpi *handle;
    int finalize_key = MPI_KEYVAL_INVALID;
    int rule = QREMAP;

    Excess excess;
    int uneven = false;
    bool remapping = false;
    LAMMPS_NS::bigint remaps = 0;
};

} // namespace qremap_lammps

#endif
