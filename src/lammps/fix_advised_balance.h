// Stands in for an input's `fix balance`, and has it act when qremap advises a remap.
#ifndef QREMAP_LAMMPS_FIX_ADVISED_BALANCE_H
#define QREMAP_LAMMPS_FIX_ADVISED_BALANCE_H

#include <lammps/fix.h>
#include <lammps/modify.h>
#include <qremap/qremap-mpi.h>

#include <memory>
#include <string>
#include <vector>

#include "lammps/backoff.h"
#include "lammps/balancer.h"
#include "lammps/load_timer.h"

namespace qremap_lammps
{

class FixAdvisedBalance : public LAMMPS_NS::Fix
{
  public:
    FixAdvisedBalance(LAMMPS_NS::LAMMPS *lmp, int count, char **arguments,
                      LAMMPS_NS::Modify::FixCreator create_stock_fix, std::string profile,
                      bool &domains_advised);
    ~FixAdvisedBalance() override;

    // Until the next run. `replicate` refuses any fix that stores something for each atom.
    void release_weights();

    int setmask() override;
    void post_constructor() override;
    void init() override;

    void setup_pre_exchange() override;
    void setup_pre_neighbor() override;
    void setup(int vflag) override;

    void initial_integrate(int vflag) override;
    void initial_integrate_respa(int vflag, int level, int loop) override;
    void pre_exchange() override;
    void pre_neighbor() override;
    void end_of_step() override;
    void post_run() override;

    double compute_scalar() override;
    double compute_vector(int index) override;
    double memory_usage() override;

  private:
    bool has_weight(const char *style = nullptr) const;
    bool only_reports() const;
    std::string obstacle() const;
    bool needs_its_rebuilds() const;
    LAMMPS_NS::Fix *acting() const;
    void schedule_rebuild();
    void pause();
    double take_unreported();
    void report_steps();
    void remap();
    void finish_remap();
    void say(const std::string &text) const;

    std::vector<std::string> words;
    std::string profile;
    bool &domains_advised; // by this fix, or by an earlier one in the same box

    std::unique_ptr<LAMMPS_NS::Fix> as_written; // acts in runs that are not advised
    Balancer balancer;                          // acts in the others
    LoadTimer loads;
    qremap_mpi *job = nullptr;

    // Factors push the cuts off centre, and `rcb` takes the direction with the most central cut.
    // Where that makes it turn them, the factors miss their aim and most atoms change ranks.
    Backoff aiming;

    int interval;           // the input's
    bool weighted;          // by the input
    bool only_at_intervals; // can the input's weights be read
    bool advised = false;
    bool halted = false; // by an obstacle that came after advised runs
    std::string told;    // the latest obstacle

    bool paused = true;
    bool stepped = false; // since the latest remap
    bool remapping = false;
    LAMMPS_NS::bigint steps = 0;
    LAMMPS_NS::bigint unreported = 0; // of those
    LAMMPS_NS::bigint remaps = 0;
};

} // namespace qremap_lammps

#endif
