#include "lammps/install.h"

#include <lammps/domain.h>
#include <lammps/input.h>
#include <lammps/modify.h>
#include <lammps/universe.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <string>

#include "lammps/fix_advised_balance.h"

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

Modify::FixCreator create_stock_fix;
bool input_has_fix_balance;
std::map<const LAMMPS *, bool> domains_advised; // outlasts `unfix`, but not the box

// LAMMPS keeps no name of its input, and a plugin is not shown the arguments.
std::string profile_name()
{
    std::ifstream arguments("/proc/self/cmdline");
    std::string profile = "lammps";
    for (std::string word, previous; std::getline(arguments, word, '\0'); previous = word)
        if (previous == "-in" || previous == "-i")
            profile = "lammps-" + word.substr(word.rfind('/') + 1);
    return profile;
}

Fix *create_fix(LAMMPS *lmp, int count, char **words)
{
    input_has_fix_balance = true;
    return new FixAdvisedBalance(lmp, count, words, create_stock_fix, profile_name(),
                                 domains_advised[lmp]);
}

void replace_style(LAMMPS *lmp)
{
    if (!create_stock_fix)
        create_stock_fix = lmp->modify->fix_map->at("balance");
    (*lmp->modify->fix_map)["balance"] = create_fix;
}

void prepare_box(LAMMPS *lmp)
{
    replace_style(lmp);
    if (!lmp->domain->box_exist) // `read_data` can also add to a box
        domains_advised[lmp] = false;
}

void prepare_replicate(LAMMPS *lmp)
{
    for (int i = 0; i < lmp->modify->nfix; i++)
        if (auto *fix = dynamic_cast<FixAdvisedBalance *>(lmp->modify->fix[i]))
            fix->release_weights();
}

// `clear` forgets the fix styles but not the commands, and no fix can be defined until one of the
// first three has made a box.
const struct {
    const char *command;
    void (*before)(LAMMPS *);
} hooks[] = {
    {"create_box", prepare_box},
    {"read_data", prepare_box},
    {"read_restart", prepare_box},
    {"replicate", prepare_replicate},
};

// A template, since LAMMPS takes a bare function and does not tell it the command's name.
template <int hook> void add_hook(LAMMPS *lmp)
{
    static Input::CommandCreator create_stock_command;
    auto &creator = lmp->input->command_map->at(hooks[hook].command);
    if (!create_stock_command)
        create_stock_command = creator;
    creator = [](LAMMPS *instance) {
        hooks[hook].before(instance);
        return create_stock_command(instance);
    };
}

void say_if_nothing_was_advised(int status, void * /*unused*/)
{
    if (status == EXIT_SUCCESS && !input_has_fix_balance)
        std::fputs("qremap: nothing was advised, as the input has no fix balance; unless it uses "
                   "Monte Carlo or SRD, add 'fix lb all balance 1000 1.1 shift xy 10 1.05'\n",
                   stderr);
}

} // namespace

void install(LAMMPS *lmp)
{
    // At exit, since `quit` ends the process without deleting anything.
    if (!create_stock_fix && lmp->universe->me == 0)
        on_exit(say_if_nothing_was_advised, nullptr);
    replace_style(lmp);
    add_hook<0>(lmp);
    add_hook<1>(lmp);
    add_hook<2>(lmp);
    add_hook<3>(lmp);
}

} // namespace qremap_lammps
