#include "lammps/fix_advised_balance.h"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/domain.h>
#include <lammps/force.h>
#include <lammps/neighbor.h>
#include <lammps/universe.h>
#include <lammps/update.h>

#include <algorithm>

#include "lammps/styles.h"

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

// Steps without a rebuild, after which one is forced. At first there may be much to correct.
const bigint FIRST_WAIT = 50, LONGEST_WAIT = 1000;

// Monte Carlo moves and SRD go on with the old domains after a remap, and lose atoms or crash.
bool breaks_at_a_remap(LAMMPS *lmp, const std::string &style)
{
    const char *found = lmp->match_style("fix", style.c_str());
    std::string package = found ? found : "";
    return package == "SRD" || (package == "MC" && style.rfind("bond/", 0) != 0);
}

// This rank's domain, in fractions of the box.
std::vector<double> own_cuts(const Comm *comm)
{
    const double *grid[] = {comm->xsplit, comm->ysplit, comm->zsplit};
    std::vector<double> cuts;
    for (int axis = 0; axis < 3; axis++) {
        const double *ends = comm->layout == Comm::LAYOUT_TILED ? comm->mysplit[axis]
                                                                : &grid[axis][comm->myloc[axis]];
        cuts.insert(cuts.end(), ends, ends + 2);
    }
    return cuts;
}

} // namespace

FixAdvisedBalance::FixAdvisedBalance(LAMMPS *lmp, int count, char **arguments,
                                     Modify::FixCreator create_stock_fix, bool &domains_advised)
    : Fix(lmp, count, arguments), words(arguments, arguments + count),
      domains_advised(domains_advised),
      as_written(create_stock_fix(lmp, count, arguments)), // which refuses bad arguments
      interval(utils::inumeric(FLERR, arguments[INTERVAL], false, lmp)),
      threshold(utils::numeric(FLERR, arguments[THRESHOLD], false, lmp)), weighted(has_weight()),
      // A variable may read fixes that have values only then, and `time` needs long stretches.
      only_at_intervals(interval > 0 && (has_weight("var") || has_weight("time"))),
      balancer(lmp, words, weighted, create_stock_fix)
{
    box_change = as_written->box_change;
    pre_exchange_migrate = as_written->pre_exchange_migrate;
    force_reneighbor = 1;
    next_reneighbor = as_written->next_reneighbor;
    scalar_flag = as_written->scalar_flag;
    extscalar = as_written->extscalar;
    vector_flag = as_written->vector_flag;
    size_vector = as_written->size_vector;
    extvector = as_written->extvector;
    global_freq = as_written->global_freq;
}

FixAdvisedBalance::~FixAdvisedBalance()
{
    if (neighbor) // which is gone at `clear` and at the end
        undo_tiles();
}

void FixAdvisedBalance::undo_tiles()
{
    if (!tiled_by_advice || comm->layout != Comm::LAYOUT_TILED)
        return;
    say(std::string("qremap: the domains are bricks again, as before fix ") + id);
    balancer.return_to_bricks();
    tiled_by_advice = false;
}

void FixAdvisedBalance::release_weights()
{
    balancer.stock.reset();
    mode = AS_WRITTEN;
}

// Before a run

// No hook is added, since KOKKOS copies all atoms to the host and back around each.
int FixAdvisedBalance::setmask()
{
    return as_written->setmask();
}

void FixAdvisedBalance::post_constructor()
{
    as_written->post_constructor();
}

// On the domains that advice has left, the fix as written might act where under lmp it would not.
void FixAdvisedBalance::init()
{
    std::string reason = obstacle();
    bool halted = !reason.empty() && domains_advised && words[STYLE] != "report";
    if (!reason.empty() && reason != told)
        say(std::string("qremap: fix ") + id + (halted ? " stops remapping" : " acts as written") +
            ", because " + reason);
    told = reason;

    mode = AS_WRITTEN;
    if (reason.empty() || halted) {
        if (!job)
            job = std::make_unique<Job>(lmp, id, weighted);
        if (job->is_on())
            mode = job->follows_own_rule() ? RECORDED : halted ? HALTED : ADVISED;
    }
    if (mode >= ADVISED)
        balancer.prepare();
    acting()->init();
}

void FixAdvisedBalance::setup_pre_exchange()
{
    if (mode < ADVISED)
        return act_as_written(&Fix::setup_pre_exchange);
    if (!update->setupflag) // in a command such as write_restart
        return;
    domains_advised = true;
    if (job->report(mode == ADVISED) || (mode == ADVISED && input_has_unbalanced()))
        remap();
    schedule_rebuild();
}

void FixAdvisedBalance::setup_pre_neighbor()
{
    if (mode != AS_WRITTEN)
        job->end_remap();
}

void FixAdvisedBalance::setup(int vflag)
{
    acting()->setup(vflag);
    if (mode != AS_WRITTEN)
        job->loads.start_run();
}

// In a run

// LAMMPS calls this when it rebuilds the neighbour lists, and only then can atoms change ranks.
void FixAdvisedBalance::pre_exchange()
{
    if (mode != AS_WRITTEN)
        job->loads.measure();
    if (mode < ADVISED)
        return act_as_written(&Fix::pre_exchange);

    bool due = !only_at_intervals || update->ntimestep >= next_reneighbor;
    if (job->report(due && mode == ADVISED))
        remap();
    if (due)
        schedule_rebuild();
    if (due && only_at_intervals)
        modify->addstep_compute_all(next_reneighbor);
    job->loads.resume();
}

// Most atoms move just before this, in LAMMPS's own exchange.
void FixAdvisedBalance::pre_neighbor()
{
    acting()->pre_neighbor();
    setup_pre_neighbor();
}

void FixAdvisedBalance::post_run()
{
    if (mode != AS_WRITTEN)
        job->loads.end_run();
    if (update->whichflag == 1)
        atoms_after_run = atom->nlocal;
}

// Outputs

double FixAdvisedBalance::compute_scalar()
{
    return acting()->compute_scalar();
}

double FixAdvisedBalance::compute_vector(int index)
{
    return acting()->compute_vector(index);
}

double FixAdvisedBalance::memory_usage()
{
    return acting()->memory_usage();
}

// Private

bool FixAdvisedBalance::has_weight(const char *style) const
{
    auto matches = [style](const std::string &word, const std::string &next) {
        return word == "weight" && (style ? next == style : next != "store");
    };
    return std::adjacent_find(words.begin() + STYLE, words.end(), matches) != words.end();
}

// Why the coming run cannot be advised, or nothing.
std::string FixAdvisedBalance::obstacle() const
{
    if (comm->nprocs == 1)
        return "there is only one rank";
    if (words[STYLE] == "report")
        return "it only reports";
    if (words[STYLE] == "rcb" && comm->style == 0)
        return "rcb needs comm_style tiled";
    // Its two partitions must have matching domains, so this holds for the runs before it too.
    if (universe->nworlds == 2 && force->kspace)
        return "a remap can break run_style verlet/split";
    if (force->pair_match("^local/density", 0)) // which overruns buffers as domains change
        return "a remap can break pair local/density";
    for (const Fix *fix : FIXES(modify))
        if (breaks_at_a_remap(lmp, fix->style))
            return std::string("a remap can break fix ") + fix->style;
    return "";
}

// The stock fix forces a rebuild at each of its intervals. That changes results where LAMMPS does
// not check the lists in every step, and where a rebuild also shrink-wraps the box.
bool FixAdvisedBalance::needs_its_rebuilds() const
{
    bool always_checked = neighbor->dist_check && neighbor->every == 1 && neighbor->delay <= 1 &&
                          !neighbor->build_once;
    return mode == HALTED || only_at_intervals || !always_checked || domain->nonperiodic == 2;
}

// Whether its commands since the previous run have made the atoms uneven, by its own threshold.
// Its weights are known only to the stock fix, so they get a remap before the first run.
bool FixAdvisedBalance::input_has_unbalanced() const
{
    double most[] = {static_cast<double>(atom->nlocal), static_cast<double>(atoms_after_run)};
    double all[2];
    MPI_Allreduce(most, all, 2, MPI_DOUBLE, MPI_SUM, world);
    MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_DOUBLE, MPI_MAX, world);
    double before = all[1] > 0 ? most[1] / all[1] : 1.0 / comm->nprocs;
    return (weighted && all[1] <= 0) ||
           (all[0] > 0 && most[0] / all[0] > std::max(threshold, 1.0) * before);
}

// Where atoms hardly move, as in a solid, LAMMPS by itself might never rebuild.
void FixAdvisedBalance::schedule_rebuild()
{
    bigint now = update->ntimestep,
           first = interval > 0 && interval < FIRST_WAIT ? interval : FIRST_WAIT;
    if (!needs_its_rebuilds())
        next_reneighbor = now + std::min(first + job->steps, LONGEST_WAIT);
    else
        next_reneighbor = interval > 0 ? (now / interval + 1) * interval : -1;
}

Fix *FixAdvisedBalance::acting() const
{
    return mode >= ADVISED ? balancer.stock.get() : as_written.get();
}

// The time of a check that moves nothing counts as part of the steps.
void FixAdvisedBalance::act_as_written(void (Fix::*hook)())
{
    bool watched = mode == RECORDED && (update->setupflag || update->ntimestep >= next_reneighbor);
    if (mode == RECORDED)
        job->report(false);
    std::vector<double> cuts = watched ? own_cuts(comm) : std::vector<double>();
    (*as_written.*hook)();
    next_reneighbor = as_written->next_reneighbor;
    if (!watched)
        return;
    int moved = own_cuts(comm) != cuts;
    MPI_Allreduce(MPI_IN_PLACE, &moved, 1, MPI_INT, MPI_LOR, world);
    if (moved) {
        job->count_remap();
        job->loads.resume();
    }
}

void FixAdvisedBalance::remap()
{
    if (!balancer.has_enough_atoms())
        return;
    bool had_bricks = comm->layout != Comm::LAYOUT_TILED;
    balancer.remap(job->atom_weights());
    job->count_remap();
    const int imbalance_before = 2; // among the outputs
    if (had_bricks && comm->layout == Comm::LAYOUT_TILED)
        tiled_by_advice = job->steps > 0 || compute_vector(imbalance_before) <= threshold;
}

void FixAdvisedBalance::say(const std::string &text) const
{
    if (comm->me == 0)
        utils::logmesg(lmp, text + "\n");
}

} // namespace qremap_lammps
