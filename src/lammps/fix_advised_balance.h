// Stands in for an input's `fix balance`, and has it act when qremap advises a remap.
#ifndef QREMAP_LAMMPS_FIX_ADVISED_BALANCE_H
#define QREMAP_LAMMPS_FIX_ADVISED_BALANCE_H

#include "lammps/balancer.h"
#include "lammps/job.h"

namespace qremap_lammps
{

class FixAdvisedBalance : public LAMMPS_NS::Fix
{
  public:
    FixAdvisedBalance(LAMMPS_NS::LAMMPS *lmp, int count, char **arguments,
                      LAMMPS_NS::Modify::FixCreator create_stock_fix, bool &domains_advised);
    ~FixAdvisedBalance() override;

    // If only advice made them. LAMMPS refuses `comm_style brick` on tiles.
    void undo_tiles();

    // Until the next run. `replicate` refuses any fix that stores something for each atom.
    void release_weights();

    int setmask() override;
    void post_constructor() override;
    void init() override;

    void setup_pre_exchange() override;
    void setup_pre_neighbor() override;
    void setup(int vflag) override;

    void pre_exchange() override;
    void pre_neighbor() override;
    void post_run() override;

    double compute_scalar() override;
    double compute_vector(int index) override;
    double memory_usage() override;

  private:
    enum Mode {
        AS_WRITTEN,
        RECORDED, // as written, but in a job
        ADVISED,
        HALTED // by an obstacle that came after advised runs
    };

    bool has_weight(const char *style = nullptr) const;
    std::string obstacle() const;
    bool needs_its_rebuilds() const;
    bool input_has_unbalanced() const;
    LAMMPS_NS::Fix *acting() const;
    void schedule_rebuild();
    void act_as_written(void (Fix::*hook)());
    void remap();
    void say(const std::string &text) const;

    std::vector<std::string> words;
    bool &domains_advised; // by this fix, or by an earlier one in the same box

    std::unique_ptr<LAMMPS_NS::Fix> as_written;
    int interval;           // the input's
    double threshold;       // the input's
    bool weighted;          // by the input
    bool only_at_intervals; // can the input's weights be read
    Balancer balancer;
    std::unique_ptr<Job> job;

    Mode mode = AS_WRITTEN;
    std::string told;             // the latest obstacle
    int atoms_after_run = -1;     // on this rank
    bool tiled_by_advice = false; // where the fix as written might have kept the bricks
};

} // namespace qremap_lammps

#endif
