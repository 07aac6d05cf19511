// A stock `fix balance` that acts only when it is called, with a factor on each rank's weights.
#ifndef QREMAP_LAMMPS_BALANCER_H
#define QREMAP_LAMMPS_BALANCER_H

#include <lammps/fix.h>
#include <lammps/modify.h>

#include <memory>
#include <string>
#include <vector>

namespace qremap_lammps
{

class Balancer : LAMMPS_NS::Pointers
{
  public:
    // `words` are the arguments of the input's fix, whose style and keywords are kept.
    Balancer(LAMMPS_NS::LAMMPS *lmp, std::vector<std::string> words,
             LAMMPS_NS::Modify::FixCreator create_stock_fix);

    // To be passed LAMMPS's other calls, and asked for the outputs.
    LAMMPS_NS::Fix *fix() const;

    // Collective. In the place of Fix::pre_exchange, or of setup_pre_exchange during a setup.
    void remap(double factor);

  private:
    std::unique_ptr<LAMMPS_NS::Fix> stock;
    int weight_index;
};

} // namespace qremap_lammps

#endif
