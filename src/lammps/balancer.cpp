#include "lammps/balancer.h"

#include <lammps/input.h>
#include <lammps/update.h>
#include <lammps/variable.h>

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

// An internal variable may differ between ranks, and an atom variable gives it to `weight var`.
const char FACTOR[] = "qremap_factor";
const char WEIGHT[] = "qremap_weight";

enum { ID, INTERVAL = 3, THRESHOLD };

void define_variables(Variable *variables)
{
    variables->set(std::string(FACTOR) + " internal 1");
    variables->set(std::string(WEIGHT) + " atom v_" + FACTOR);
}

} // namespace

Balancer::Balancer(LAMMPS *lmp, std::vector<std::string> words, Modify::FixCreator create_stock_fix)
    : Pointers(lmp)
{
    define_variables(input->variable);
    weight_index = input->variable->find(WEIGHT);

    words[ID] = "qremap_" + words[ID]; // names the storage of its weights
    words[INTERVAL] = "1";
    // Below 1 it would also cut an empty box, into domains that overlap and double later atoms.
    words[THRESHOLD] = "1";
    words.insert(words.end(), {"weight", "var", WEIGHT}); // last, so `weight store` is unchanged

    std::vector<char *> arguments;
    arguments.reserve(words.size());
    for (auto &word : words)
        arguments.push_back(&word[0]);
    stock.reset(create_stock_fix(lmp, static_cast<int>(arguments.size()), arguments.data()));
    stock->post_constructor();
}

Fix *Balancer::fix() const
{
    return stock.get();
}

void Balancer::remap(double factor)
{
    // The end of an input's loop renumbers the variables, and `run pre no` skips Fix::init.
    if (input->variable->find(WEIGHT) != weight_index) {
        weight_index = input->variable->find(WEIGHT);
        stock->init();
    }
    input->variable->internal_set(input->variable->find(FACTOR), factor);
    stock->next_reneighbor = update->ntimestep;
    if (update->setupflag)
        stock->setup_pre_exchange();
    else
        stock->pre_exchange();
}

} // namespace qremap_lammps
