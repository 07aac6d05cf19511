// The factors reach the stock fix as `weight var`, through a variable that reads a compute.
#include "lammps/balancer.h"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/input.h>
#include <lammps/update.h>
#include <lammps/variable.h>

#include <utility>

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

enum { ID, INTERVAL = 3, THRESHOLD };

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

Balancer::Balancer(LAMMPS *lmp, std::vector<std::string> input_words,
                   Modify::FixCreator create_stock_fix)
    : Pointers(lmp), words(std::move(input_words)), create_stock_fix(create_stock_fix),
      name("qremap_" + words[ID])
{
    (*modify->compute_map)["qremap/factors"] = create_compute;
    compute = modify->add_compute(name + " all qremap/factors");

    words[ID] = name;
    words[INTERVAL] = "1";
    // Below 1 it would also cut an empty box, into domains that overlap and double later atoms.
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

    std::vector<char *> arguments;
    arguments.reserve(words.size());
    for (auto &word : words)
        arguments.push_back(&word[0]);
    stock.reset(create_stock_fix(lmp, static_cast<int>(arguments.size()), arguments.data()));
    stock->post_constructor();
}

void Balancer::release()
{
    stock.reset();
}

Fix *Balancer::fix() const
{
    return stock.get();
}

bool Balancer::remap(std::vector<double> factors)
{
    // The end of an input's loop renumbers the variables, and `run pre no` skips Fix::init.
    int index = input->variable->find(name.c_str());
    if (std::exchange(variable_index, index) != index)
        stock->init();

    int direction = cut_direction();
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

    int turned = cut_direction() != direction;
    MPI_Allreduce(MPI_IN_PLACE, &turned, 1, MPI_INT, MPI_SUM, world);
    return 2 * turned < comm->nprocs - 1;
}

// Every rank but the first holds one of the cuts of `rcb`.
int Balancer::cut_direction() const
{
    return comm->layout == Comm::LAYOUT_TILED ? comm->rcbcutdim : -1;
}

} // namespace qremap_lammps
