#include "lammps/fix_advised_balance.h"

#include <lammps/comm.h>
#include <lammps/domain.h>
#include <lammps/neighbor.h>
#include <lammps/output.h>
#include <lammps/update.h>

#include <algorithm>
#include <climits>
#include <utility>

using namespace LAMMPS_NS;

namespace qremap_lammps
{
namespace
{

enum { INTERVAL = 3, STYLE = 5 };

// Steps without a chance to remap, after which one is made. At first there may be much to correct.
const bigint FIRST_WAIT = 50, LONGEST_WAIT = 1000;

// Monte Carlo moves and SRD go on with the old domains after a remap, and lose atoms or crash.
bool breaks_at_a_remap(LAMMPS *lmp, const std::string &style)
{
    const char *found = lmp->match_style("fix", style.c_str());
    std::string package = found ? found : "";
    return package == "SRD" || (package == "MC" && style.rfind("bond/", 0) != 0);
}

} // namespace

FixAdvisedBalance::FixAdvisedBalance(LAMMPS *lmp, int count, char **arguments,
                                     Modify::FixCreator create_stock_fix, std::string profile,
                                     bool &domains_advised)
    : Fix(lmp, count, arguments), words(arguments, arguments + count), profile(std::move(profile)),
      domains_advised(domains_advised),
      as_written(create_stock_fix(lmp, count, arguments)), // which refuses bad arguments
      balancer(lmp, words, create_stock_fix), loads(lmp),
      interval(utils::inumeric(FLERR, arguments[INTERVAL], false, lmp)), weighted(has_weight()),
      // A variable may read fixes that have values only then, and `time` needs long stretches.
      only_at_intervals(interval > 0 && (has_weight("var") || has_weight("time")))
{
    nevery = 1;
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
    report_steps();
    if (steps > 0)
        say("qremap advised " + std::to_string(remaps) + " remaps in " + std::to_string(steps) +
            " steps of fix " + id);
    qremap_mpi_close(job);
}

void FixAdvisedBalance::release_weights()
{
    balancer.release();
    advised = false;
}

// Before a run

int FixAdvisedBalance::setmask()
{
    using namespace FixConst;
    return INITIAL_INTEGRATE | INITIAL_INTEGRATE_RESPA | PRE_EXCHANGE | PRE_NEIGHBOR | END_OF_STEP;
}

void FixAdvisedBalance::post_constructor()
{
    as_written->post_constructor();
}

// On the domains that advice has left, the fix as written might act where under lmp it would not.
void FixAdvisedBalance::init()
{
    std::string reason = obstacle();
    halted = !reason.empty() && domains_advised && !only_reports();
    if (!reason.empty() && reason != told)
        say(std::string("qremap: fix ") + id + (halted ? " stops remapping" : " acts as written") +
            ", because " + reason);
    told = reason;

    bool taken_over = reason.empty() || halted;
    if (taken_over && !job) {
        qremap_options options{};
        options.unit = QREMAP_SECONDS;
        job = qremap_mpi_open(world, profile.c_str(), &options);
    }
    advised = taken_over && qremap_mpi_source(job) != QREMAP_OFF;
    if (advised)
        balancer.prepare();
    acting()->init();
}

void FixAdvisedBalance::setup_pre_exchange()
{
    if (!advised) {
        as_written->setup_pre_exchange();
        next_reneighbor = as_written->next_reneighbor;
    } else if (update->setupflag) { // and not a command such as write_restart
        report_steps();
        if (!halted)
            remap(); // unasked, since the input may have changed anything
        schedule_rebuild();
    }
}

void FixAdvisedBalance::setup_pre_neighbor()
{
    finish_remap();
}

void FixAdvisedBalance::setup(int vflag)
{
    acting()->setup(vflag);
}

// In a run. The steps are reported together, at each chance to remap.

void FixAdvisedBalance::initial_integrate(int /*vflag*/)
{
    if (paused)
        qremap_mpi_resume(job);
    paused = false;
}

void FixAdvisedBalance::initial_integrate_respa(int vflag, int /*level*/, int /*loop*/)
{
    initial_integrate(vflag);
}

// LAMMPS calls this when it rebuilds the neighbour lists, and only then can atoms change ranks.
void FixAdvisedBalance::pre_exchange()
{
    if (!advised) {
        as_written->pre_exchange();
        next_reneighbor = as_written->next_reneighbor;
        return;
    }
    loads.measure(); // before the lists change
    if (only_at_intervals && update->ntimestep < next_reneighbor)
        return;
    schedule_rebuild();
    if (only_at_intervals)
        modify->addstep_compute_all(next_reneighbor);

    if (halted) {
        report_steps();
    } else if (unreported > 0 && qremap_mpi_step(job, take_unreported())) {
        remaps++;
        remap();
    }
}

void FixAdvisedBalance::pre_neighbor()
{
    acting()->pre_neighbor();
    finish_remap();
}

void FixAdvisedBalance::end_of_step()
{
    if (!advised)
        return;
    loads.end_step();
    stepped = true;
    unreported++;
    steps++;
    if (update->ntimestep == output->next)
        pause();
}

void FixAdvisedBalance::post_run()
{
    loads.end_run();
    if (advised)
        pause();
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

bool FixAdvisedBalance::only_reports() const
{
    return words[STYLE] == "report";
}

// Why the coming run cannot be advised, or nothing.
std::string FixAdvisedBalance::obstacle() const
{
    if (comm->nprocs == 1)
        return "there is only one rank";
    if (only_reports())
        return "it only reports";
    for (int i = 0; i < modify->nfix; i++)
        if (breaks_at_a_remap(lmp, modify->fix[i]->style))
            return std::string("a remap can break fix ") + modify->fix[i]->style;
    return "";
}

// The stock fix forces a rebuild at each of its intervals. That changes results where LAMMPS does
// not check the lists in every step, and where a rebuild also shrink-wraps the box.
bool FixAdvisedBalance::needs_its_rebuilds() const
{
    bool always_checked = neighbor->dist_check && neighbor->every == 1 && neighbor->delay <= 1 &&
                          !neighbor->build_once;
    return halted || only_at_intervals || !always_checked || domain->nonperiodic == 2;
}

// Where atoms hardly move, as in a solid, LAMMPS by itself might never give a chance to remap.
void FixAdvisedBalance::schedule_rebuild()
{
    bigint now = update->ntimestep;
    if (!needs_its_rebuilds())
        next_reneighbor = now + std::min(FIRST_WAIT + steps, LONGEST_WAIT);
    else
        next_reneighbor = interval > 0 ? (now / interval + 1) * interval : -1;
}

Fix *FixAdvisedBalance::acting() const
{
    return advised ? balancer.fix() : as_written.get();
}

// Leaves out the time until the next step, which goes to output or to the input's commands.
void FixAdvisedBalance::pause()
{
    qremap_mpi_pause(job);
    paused = true;
}

// Returns the load for the call that must follow.
double FixAdvisedBalance::take_unreported()
{
    qremap_mpi_set_steps(job, static_cast<int>(std::min<bigint>(unreported, INT_MAX)));
    unreported = 0;
    // The measured rates lag behind when steps suddenly become cheaper.
    return std::min(loads.take_load(), qremap_mpi_elapsed(job));
}

// Where no advice is wanted.
void FixAdvisedBalance::report_steps()
{
    if (unreported > 0)
        qremap_mpi_step_only(job, take_unreported());
}

// The input's own weights say what each atom costs. Without any, the timers do.
void FixAdvisedBalance::remap()
{
    std::vector<double> factors = loads.atom_costs();
    bool aimed = stepped && aiming.is_due();
    double aim = aimed ? qremap_mpi_weight(job) : 1;
    for (double &factor : factors)
        factor = weighted ? aim : factor * aim;
    bool kept_cuts = balancer.remap(std::move(factors));
    if (aimed)
        aiming.note(kept_cuts);
    domains_advised = true;
    remapping = stepped;
    stepped = false;
}

// Most atoms move after Balancer::remap, in LAMMPS's own exchange.
void FixAdvisedBalance::finish_remap()
{
    if (remapping)
        qremap_mpi_remapped(job);
    remapping = false;
}

void FixAdvisedBalance::say(const std::string &text) const
{
    if (comm->me == 0)
        utils::logmesg(lmp, text + "\n");
}

} // namespace qremap_lammps
