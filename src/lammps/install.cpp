#include "lammps/install.h"

#include <lammps/domain.h>
#include <lammps/universe.h>

#include <cstdlib>
#include <map>

#include "lammps/fix_advised_balance.h"
#include "lammps/styles.h"

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

Modify::FixCreator create_stock_fix;
bool input_has_fix_balance;
std::map<const LAMMPS *, bool> domains_advised; // outlasts `unfix`, but not the box

Fix *create_fix(LAMMPS *lmp, int count, char **words)
{
    input_has_fix_balance = true;
    return new FixAdvisedBalance(lmp, count, words, create_stock_fix, domains_advised[lmp]);
}

void replace_style(LAMMPS *lmp)
{
    if (!create_stock_fix)
        create_stock_fix = FIND_STYLE(lmp->modify, fix, "balance");
    SET_STYLE(lmp->modify, fix, "balance", create_fix);
}

void prepare_box(LAMMPS *lmp)
{
    replace_style(lmp);
    if (!lmp->domain->box_exist) // `read_data` can also add to a box
        domains_advised[lmp] = false;
}

// That deletes another fix, so the list is read anew each time.
void prepare_replicate(LAMMPS *lmp)
{
    for (size_t i = 0; i < FIXES(lmp->modify).size(); i++)
        if (auto *fix = dynamic_cast<FixAdvisedBalance *>(FIXES(lmp->modify)[i]))
            fix->release_weights();
}

// LAMMPS takes a bare function and does not tell it the command's name, so each needs its `number`.
template <int number, void (*before)(LAMMPS *)> void add_hook(LAMMPS *lmp, const char *name)
{
    static Input::CommandCreator create_stock_command = FIND_STYLE(lmp->input, command, name);
    auto create_command = [](LAMMPS *instance) {
        before(instance);
        return create_stock_command(instance);
    };
    SET_STYLE(lmp->input, command, name, create_command);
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
    // `clear` may forget the fix styles but not the commands, and no fix can come before a box.
    add_hook<0, prepare_box>(lmp, "create_box");
    add_hook<1, prepare_box>(lmp, "read_data");
    add_hook<2, prepare_box>(lmp, "read_restart");
    add_hook<3, prepare_replicate>(lmp, "replicate");
}

} // namespace qremap_lammps
