// The factors reach the stock fix as `weight var`, through a variable that reads a compute.
#include "lammps/balancer.h"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/domain.h>
#include <lammps/force.h>
#include <lammps/update.h>
#include <lammps/variable.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/clamp.h"
#include "lammps/styles.h"

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

// Atoms on a rank. With weights, `rcb` hangs or crashes if a cut leaves two ranks without any.
// The input's own weights cannot be seen or bounded from here, so they get a wider margin.
const bigint FEWEST = 4, FEWEST_WEIGHTED = 16;

// Against the mean, both ways.
const double LARGEST_FACTOR = 20;

// Shows whatever its vector_atom has been pointed at.
class ComputeFactors : public Compute
{
  public:
    ComputeFactors(LAMMPS *lmp, int count, char **words) : Compute(lmp, count, words)
    {
        peratom_flag = 1;
        size_peratom_cols = 0;
    }

    void init() override
    {
    }
};

Compute *create_compute(LAMMPS *lmp, int count, char **words)
{
    return new ComputeFactors(lmp, count, words);
}

} // namespace

Balancer::Balancer(LAMMPS *lmp, std::vector<std::string> input_words, bool weighted,
                   Modify::FixCreator create_stock_fix)
    : Pointers(lmp), words(std::move(input_words)), weighted(weighted),
      create_stock_fix(create_stock_fix), name("qremap_" + words[ID])
{
    SET_STYLE(modify, compute, "qremap/factors", create_compute);
    compute = modify->add_compute(name + " all qremap/factors");

    words[ID] = name;
    words[INTERVAL] = "1";
    words[THRESHOLD] = "1";
    words.insert(words.end(), {"weight", "var", name}); // last, so `weight store` is unchanged
}

Balancer::~Balancer()
{
    modify->delete_compute(name);
}

void Balancer::prepare()
{
    if (stock)
        return;
    input->variable->set(name + " atom c_" + name);
    variable_index = input->variable->find(name.c_str());
    stock.reset(create(words));
    stock->post_constructor();
}

bool Balancer::has_enough_atoms() const
{
    bigint atoms = atom->nlocal; // Atom::natoms lags behind while a box drains
    MPI_Allreduce(MPI_IN_PLACE, &atoms, 1, MPI_LMP_BIGINT, MPI_SUM, world);
    return atoms >= comm->nprocs * (weighted && words[STYLE] == "rcb" ? FEWEST_WEIGHTED : FEWEST);
}

void Balancer::remap(std::vector<double> factors)
{
    // The end of an input's loop renumbers the variables, and `run pre no` skips Fix::init.
    int index = input->variable->find(name.c_str());
    if (std::exchange(variable_index, index) != index)
        stock->init();

    bound(factors);
    compute->vector_atom = factors.data();
    stock->next_reneighbor = update->ntimestep;
    if (update->setupflag)
        stock->setup_pre_exchange();
    else
        stock->pre_exchange();
    compute->vector_atom = nullptr;

    // Atoms that change ranks land out of order, which slows every step until LAMMPS next sorts.
    // Under `atom_modify sort 0` it never looks at this.
    atom->nextsort = update->ntimestep;
}

void Balancer::return_to_bricks()
{
    std::string axes = std::string("xyz").substr(0, has_enough_atoms() ? domain->dimension : 0);
    std::unique_ptr<Fix> shift(
        create({name, "all", "balance", "0", "0.5", "shift", axes, "10", "1"}));
    KSpace *solver = std::exchange(force->kspace, nullptr); // which may not be set up yet
    shift->init();
    shift->setup_pre_exchange();
    force->kspace = solver;
}

Fix *Balancer::create(std::vector<std::string> arguments) const
{
    std::vector<char *> pointers;
    pointers.reserve(arguments.size());
    for (auto &word : arguments)
        pointers.push_back(&word[0]);
    return create_stock_fix(lmp, static_cast<int>(pointers.size()), pointers.data());
}

// To a mean near 1. A domain of the heaviest atoms must stay about an atom thick, or LAMMPS loses
// those that fly through it.
void Balancer::bound(std::vector<double> &factors) const
{
    double totals[] = {0, 0, static_cast<double>(factors.size())}; // sum, known, all
    for (double factor : factors) {
        totals[0] += std::max(factor, 0.0);
        totals[1] += factor >= 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, totals, 3, MPI_DOUBLE, MPI_SUM, world);
    double scale = totals[0] > 0 ? totals[1] / totals[0] : 0;
    double limit = std::min(std::cbrt(totals[2] / comm->nprocs / FEWEST), LARGEST_FACTOR);
    for (double &factor : factors)
        factor = factor >= 0 ? clamp(factor * scale, 1 / limit, limit) : 1;
}

} // namespace qremap_lammps
