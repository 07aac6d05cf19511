#include "lammps/job.h"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <strings.h>

#include <climits>
#include <cstdlib>
#include <fstream>
#include <utility>

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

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

} // namespace

Job::Job(LAMMPS *lmp, std::string fix_id, bool weighted)
    : Pointers(lmp), loads(lmp), fix_id(std::move(fix_id)), weighted(weighted)
{
    qremap_options options{};
    options.unit = QREMAP_SECONDS;
    options.kinds = weighted ? nullptr : "atoms,pairs";
    handle = qremap_mpi_open(world, profile_name().c_str(), &options);

    const char *name = std::getenv("QREMAP_RULE");
    if (name && *name && strcasecmp(name, "qremap") != 0)
        rule = strcasecmp(name, "own") == 0 ? OWN : RIVAL;
    MPI_Bcast(&rule, 1, MPI_INT, 0, world);

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_at_finalize, &finalize_key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, this);
}

Job::~Job()
{
    close();
    if (finalize_key != MPI_KEYVAL_INVALID)
        MPI_Comm_delete_attr(MPI_COMM_SELF, finalize_key);
}

// `quit` and errors delete no fix, but close the log and call MPI_Finalize, which begins with this.
int Job::close_at_finalize(MPI_Comm /*self*/, int /*key*/, void *job, void * /*unused*/)
{
    auto *open = static_cast<Job *>(job);
    if (open->handle) {
        open->logfile = nullptr;
        open->screen = open->screen == stdout ? stdout : nullptr;
        open->close();
    }
    MPI_Comm_free_keyval(&open->finalize_key);
    return MPI_SUCCESS;
}

void Job::close()
{
    if (!handle)
        return;
    report(false);
    if (steps + remaps > 0 && comm->me == 0)
        utils::logmesg(lmp, std::string(rule == OWN ? "qremap recorded " : "qremap advised ") +
                                std::to_string(remaps) + " remaps in " + std::to_string(steps) +
                                " steps of fix " + fix_id + "\n");
    qremap_mpi_close(std::exchange(handle, nullptr));
}

bool Job::is_on() const
{
    return qremap_mpi_source(handle) != QREMAP_OFF;
}

bool Job::follows_own_rule() const
{
    return rule == OWN;
}

bool Job::report(bool can_remap)
{
    Work work = std::exchange(loads.work, {});
    if (work.steps == 0) {
        qremap_mpi_resume(handle);
        return false;
    }
    steps += static_cast<bigint>(work.steps);
    qremap_step_options options{};
    options.seconds = work.seconds;
    options.steps = static_cast<int>(std::min<double>(work.steps, INT_MAX));
    options.cannot_remap = !can_remap || (rule == QREMAP && !has_been_uneven(work));
    const double counts[] = {work.atoms, work.pairs};
    return qremap_mpi_end_step(handle, work.load, weighted ? nullptr : counts, &options);
}

// Domains that have always been even are left alone, since a remap could only make them worse.
bool Job::has_been_uneven(const Work &own)
{
    if (uneven)
        return true;
    double sums[] = {own.load, own.atoms, own.pairs}, ranks = comm->nprocs;
    MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, world);
    Work mean{own.steps, own.seconds, sums[0] / ranks, sums[1] / ranks, sums[2] / ranks};
    uneven = excess.is_lasting(own, mean);
    MPI_Allreduce(MPI_IN_PLACE, &uneven, 1, MPI_INT, MPI_LOR, world);
    return uneven;
}

std::vector<double> Job::atom_weights()
{
    std::vector<double> weights(atom->nlocal, weighted ? qremap_mpi_weight(handle) : 1);
    double of_atom_and_pair[2];
    if (weighted || steps == 0 || !qremap_mpi_item_weights(handle, of_atom_and_pair))
        return weights;
    const std::vector<int> &pairs = loads.pairs_of_atom;
    for (size_t i = 0; i < weights.size(); i++)
        weights[i] = i < pairs.size() ? of_atom_and_pair[0] + of_atom_and_pair[1] * pairs[i] : -1;
    return weights;
}

// One before the first step makes the first mapping, and says little of what later ones cost.
void Job::count_remap()
{
    remaps++;
    remapping = steps > 0;
}

void Job::end_remap()
{
    if (!std::exchange(remapping, false))
        return;
    qremap_mpi_remapped(handle);
    loads.restart_clock();
}

} // namespace qremap_lammps
