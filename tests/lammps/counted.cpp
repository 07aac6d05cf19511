// qremap-lammps on a counted clock, which the machine's speed and cores do not affect.
// `fix counted`, put before any fix balance, charges each rank for its pairs and atoms, writes that
// into LAMMPS's timers, and advances MPI_Wtime by the busiest rank's charge.
// `fix ID all counted NOISE SLOWNESS` also varies each charge by that share, stalls a rank for 20
// steps once in 10 / NOISE steps, and multiplies rank 0's charges by SLOWNESS.
#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/domain.h>
#include <lammps/fix.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>
#include <lammps/timer.h>

#include <array>
#include <random>

#include "lammps/install.h"
#include "lammps/styles.h"

using namespace LAMMPS_NS;

namespace
{

// Seconds, rounded from LAMMPS's timing tables for in.balance and in.pour.2d on 2 ranks.
const double PER_PAIR = 4e-9, PER_ATOM = 7e-9;
const double REBUILD_PER_PAIR = 9e-9, REBUILD_PER_ATOM = 40e-9;
const double REMAP_PER_ATOM = 200e-9;

double now;

class FixCounted : public Fix
{
  public:
    FixCounted(LAMMPS *lmp, int count, char **words)
        : Fix(lmp, count, words), random(comm->me + 1), noise(count > 3 ? std::stod(words[3]) : 0),
          slowness(count > 4 && comm->me == 0 ? std::stod(words[4]) : 1)
    {
        scalar_flag = vector_flag = size_vector = global_freq = 1;
        extscalar = extvector = 0;
    }

    int setmask() override
    {
        return FixConst::PRE_NEIGHBOR | FixConst::END_OF_STEP;
    }

    void setup_pre_neighbor() override
    {
        corners = own_corners();
    }

    void pre_neighbor() override
    {
        rebuilt = true;
        if (largest(own_corners() != corners) > 0)
            now += largest(REMAP_PER_ATOM * atom->nlocal);
        corners = own_corners();
    }

    void end_of_step() override
    {
        const NeighList *list = neighbor->lists[0]; // the pair style's
        double pairs = 0;
        for (int i = 0; i < list->inum; i++)
            pairs += list->numneigh[list->ilist[i]];
        double rebuild = rebuilt ? REBUILD_PER_PAIR * pairs + REBUILD_PER_ATOM * atom->nlocal : 0;
        rebuilt = false;
        double pace = slowness * (1 + noise * std::normal_distribution<double>()(random) +
                                  20 * std::bernoulli_distribution(noise / 10)(random));
        timer->set_wall(Timer::PAIR, pair_total += pace * PER_PAIR * pairs);
        timer->set_wall(Timer::NEIGH, rebuild_total += pace * rebuild);
        timer->set_wall(Timer::MODIFY, atom_total += pace * PER_ATOM * atom->nlocal);

        double work = pace * (PER_PAIR * pairs + PER_ATOM * atom->nlocal + rebuild);
        now += largest(work);
        own_work += work;
        timer->stamp(); // or LAMMPS would add that to Modify
    }

    void post_run() override
    {
        pair_total = rebuild_total = atom_total = 0;
    }

    // The seconds lost to waiting and to remaps. Rebuilds that a fix forces count as useful.
    double compute_scalar() override
    {
        double work = 0;
        MPI_Allreduce(&own_work, &work, 1, MPI_DOUBLE, MPI_SUM, world);
        return now - work / comm->nprocs;
    }

    // The hooks of fix balance beyond those at a rebuild.
    double compute_vector(int /*index*/) override
    {
        for (Fix *fix : FIXES(modify))
            if (std::string(fix->style) == "balance")
                return fix->setmask() & ~(FixConst::PRE_EXCHANGE | FixConst::PRE_NEIGHBOR);
        return -1;
    }

  private:
    using Corners = std::array<double, 6>;

    Corners own_corners() const
    {
        return {domain->sublo[0], domain->sublo[1], domain->sublo[2],
                domain->subhi[0], domain->subhi[1], domain->subhi[2]};
    }

    double largest(double value) const
    {
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, world);
        return value;
    }

    std::mt19937 random;
    double noise, slowness;
    Corners corners{};
    bool rebuilt = false;
    double pair_total = 0, rebuild_total = 0, atom_total = 0;
    double own_work = 0;
};

} // namespace

double MPI_Wtime()
{
    return now;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    auto *lmp = new LAMMPS(argc, argv, MPI_COMM_WORLD);
    auto create = [](LAMMPS *instance, int count, char **words) -> Fix * {
        return new FixCounted(instance, count, words);
    };
    SET_STYLE(lmp->modify, fix, "counted", create);
    qremap_lammps::install(lmp);
    lmp->input->file();
    delete lmp;
    return MPI_Finalize();
}
