// A stock `fix balance` that acts only when it is called, with a factor on each atom's weight.
#ifndef QREMAP_LAMMPS_BALANCER_H
#define QREMAP_LAMMPS_BALANCER_H

#include <lammps/compute.h>
#include <lammps/fix.h>
#include <lammps/modify.h>

#include <memory>
#include <string>
#include <vector>

namespace qremap_lammps
{

// The places of the arguments of `fix balance`.
enum { ID, INTERVAL = 3, THRESHOLD, STYLE };

class Balancer : LAMMPS_NS::Pointers
{
  public:
    // `words` are the arguments of the input's fix, whose style and keywords are kept.
    Balancer(LAMMPS_NS::LAMMPS *lmp, std::vector<std::string> words, bool weighted,
             LAMMPS_NS::Modify::FixCreator create_stock_fix);
    ~Balancer() override;

    // Before a run. Makes any missing stock fix, and with it storage for each atom's weight.
    void prepare();

    // The other calls are collective. There must be no remap without this.
    bool has_enough_atoms() const;

    // With a factor for each of this rank's atoms, where a negative one stands for the mean.
    // In the place of Fix::pre_exchange, or of setup_pre_exchange during a setup.
    void remap(std::vector<double> factors);

    // Between runs. Replaces the tiles of `rcb` by a grid of even bricks.
    void return_to_bricks();

    // To be passed LAMMPS's other calls, and asked for the outputs. May be reset between runs.
    std::unique_ptr<LAMMPS_NS::Fix> stock;

  private:
    LAMMPS_NS::Fix *create(std::vector<std::string> arguments) const;
    void bound(std::vector<double> &factors) const;

    std::vector<std::string> words;
    bool weighted; // by the input
    LAMMPS_NS::Modify::FixCreator create_stock_fix;
    std::string name; // of the stock fix, the compute and the variable
    LAMMPS_NS::Compute *compute;
    int variable_index = -1;
};

} // namespace qremap_lammps

#endif
