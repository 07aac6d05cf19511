"""qremap-lammps and the plugin give the results of plain LAMMPS, however often they remap."""

import re
import shutil
import subprocess

import pytest

from lammps_harness import (
    COUNTED_LAMMPS,
    PLUGIN,
    QREMAP_LAMMPS,
    launch,
    needs_lammps,
    remaps,
    thermo,
)
from library_harness import mpi_environment

pytestmark = needs_lammps

NOTICE = "qremap: nothing was advised"

# A slab at the low end of a long box.
SLAB = """
atom_modify map array
lattice fcc 0.8
region box block 0 10 0 4 0 4
region slab block 0 3.9 0 4 0 4
create_box 2 box
create_atoms 1 region slab
mass * 1
velocity all create 1.2 7 loop geom
pair_style lj/cut 2.2
pair_coeff * * 1 1
neigh_modify delay 0
thermo 20
"""
NVE = "fix move all nve\n"
FLYING = SLAB + NVE + "velocity all set 3 0 0 sum yes\n"
SHIFT = "fix lb all balance 1000 1.5 shift x 10 1.05\n"
RCB = "comm_style tiled\nfix lb all balance 0 1.5 rcb\n"
STATE = 'print "state $(step) $(atoms) $(pe) $(ke) $(press) $(vol)"\n'
RUN = "run 60\n" + STATE

MELT = """
lattice fcc 0.8442
region box block 0 8 0 6 0 6
create_box 1 box
create_atoms 1 box
mass * 1
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff * * 1 1
fix move all nve
thermo 50
"""
GCMC = """
compute_modify thermo_temp dynamic/dof yes
fix exchange all gcmc 4 3 3 1 77 1.2 -0.5 0.3 full_energy
"""
SRD = """
dimension 2
atom_style sphere
atom_modify first colloid
region box block 0 24 0 12 -0.5 0.5
create_box 2 box
create_atoms 1 single 3 3 0
create_atoms 1 single 5 8 0
create_atoms 1 single 8 5 0
group colloid type 1
lattice sq 8
create_atoms 2 box
group solvent type 2
set type 1 mass 1
set type 2 mass 0.05
set type 2 diameter 0
velocity all create 1 5 loop geom
pair_style zero 1.5
pair_coeff * *
delete_atoms overlap 0.5 solvent colloid
neigh_modify include colloid
comm_modify group colloid vel yes
timestep 0.001
fix move colloid nve
fix fluid solvent srd 10 colloid 1 0.5 3 shift yes 3 collision slip inside ignore
fix flat all enforce2d
"""
POUR = """
dimension 2
atom_style sphere
boundary p f p
newton off
comm_modify vel yes
region box block 0 20 0 20 -0.5 0.5
region hopper block 1 9 10 14 -0.5 0.5
create_box 1 box
neighbor 0.2 bin
neigh_modify delay 0
pair_style gran/hertz/history 4000 NULL 100 NULL 0.5 0
pair_coeff * *
timestep 0.002
fix move all nve/sphere
fix fall all gravity 20 vector 0 -1 0
fix floor all wall/gran hertz/history 4000 NULL 100 NULL 0 1 yplane 0 NULL
fix grains all pour 30 1 11 vol 0.4 50 region hopper
fix flat all enforce2d
"""
RIGID = """
region corner block 0 1 0 1 0 1
group body region corner
group loose subtract all body
fix move loose nve
fix body body rigid/nve single
"""

INCLUDED = {"shift.inc": SHIFT, "rigid.inc": RIGID, "double.inc": "replicate 1 2 1\n"}

UNBALANCED = {
    "Monte Carlo": SLAB + NVE + GCMC + "run 20\n",
    "SRD": SRD + "run 60\n",
    "a weighted static balance, and back to bricks": FLYING
    + "region hot block 0 1 0 4 0 4\ngroup hot region hot\n"
    + "balance 1.0 shift x 10 1.0 weight group 1 hot 8\nrun 20\n"
    + "comm_style tiled\nrun 20\ncomm_style brick\nrun 20\n",
    "a shrink-wrapped box, includes and jumps": "boundary s p p\n"
    + SLAB
    + 'label again\nvariable i loop 2\nrun 10\nprint "jump $i"\nnext i\njump SELF again\n'
    + "include double.inc\ninclude rigid.inc\nrun 40\n",
}

BALANCED = {
    "an included fix, and runs in if, loops and pieces": FLYING
    + f"""variable i loop 2
include shift.inc
if "1 > 0" then "run 30"
label again
run 30 post no
next i
jump SELF again
run 60 pre no
{STATE}run 30 pre no post no every 1 NULL
{STATE}""",
    "a style from a variable, ramps and a minimization": SLAB
    + f"""variable style string balance
fix lb all ${{style}} 50 1.1 shift xy 10 1.05
fix heat all nvt temp 1.2 0.5 0.1
run 60 start 0 stop 100
{STATE}minimize 0 0 3 10
{RUN}""",
    "atoms that are never sorted": FLYING + "atom_modify sort 0 0\n" + RCB + RUN,
    "respa without timers": FLYING + SHIFT + "timer off\nrun_style respa 2 2\n" + RUN,
    "replicas of the box, and the fix replaced": FLYING
    + SHIFT
    + RUN
    + "include double.inc\n"
    + RUN
    + SHIFT
    + RUN
    + "unfix lb\ninclude double.inc\n"
    + RUN,
    "rigid bodies in a tilted box": SLAB
    + "change_box all triclinic xy final 1 remap units box\ninclude rigid.inc\n"
    + RCB
    + RUN,
    "pouring into an empty box": POUR + RCB + "run 600\n" + STATE,
    "lists that go stale between the input's own rebuilds": FLYING
    + "neigh_modify every 1000 check no\nfix lb all balance 15 1.0 shift x 10 1.0\n"
    + RUN,
    "a shrink-wrapped box": "boundary s p p\n"
    + SLAB
    + NVE
    + "fix lb all balance 7 1.0 shift x 10 1.0\n"
    + RUN,
    "weights that exist only at the input's intervals": FLYING
    + f"""compute energy all pe/atom
fix mean all ave/atom 20 1 20 c_energy
variable cost atom 1+abs(f_mean)
run 0
fix lb all balance 20 1.0 shift x 10 1.0 weight var cost
{RUN}""",
    "long-range forces": "atom_style charge\n"
    + FLYING
    + f"""set type 1 charge 0.1
pair_style lj/cut/coul/long 2.2
pair_coeff * * 1 1
kspace_style pppm 1e-3
{SHIFT}{RUN}""",
}


class Lab:
    """A folder, and a daemon that is told to remap at every ask."""

    def __init__(self, folder, daemon, way):
        self.folder, self.way = folder, way
        self.env = mpi_environment(daemon.socket, QREMAP_TIMEOUT="60", QREMAP_RULE="every:1")
        for name, text in INCLUDED.items():
            (folder / name).write_text(text)

    def start(self, program, text, status=0, standard_input=False, switches=(), **options):
        (self.folder / "in.test").write_text(text)
        arguments = [] if standard_input else ["-in", self.folder / "in.test"]
        options |= {"env": self.env, "cwd": self.folder, "input": text if standard_input else ""}
        done = launch(program, *switches, *arguments, **options)
        assert done.returncode == status, done.stdout[-3000:] + done.stderr
        return done.stdout + done.stderr

    def plain(self, text, **options):
        return self.start("lmp", text, **options)

    def advised(self, text, **options):
        if self.way == "plugin":
            return self.start("lmp", f"plugin load {PLUGIN}\n{text}", **options)
        return self.start(QREMAP_LAMMPS, text, **options)

    def counted(self, text, clock="", **options):
        """qremap's own advice, on a clock that a busy machine cannot distort."""
        self.env.pop("QREMAP_RULE", None)
        text = text.replace("fix lb", f"fix clock all counted {clock}\nfix lb")
        return self.start(COUNTED_LAMMPS, text, **options)

    def frames(self):
        """The remaps that `out cuts` has written."""
        return (self.folder / "cuts").read_text().count("ITEM: NUMBER OF NODES")


@pytest.fixture(params=["program", "plugin"] if PLUGIN.exists() else ["program"])
def lab(request, make_folder, daemon):
    return Lab(make_folder(), daemon, request.param)


def states(output):
    return [float(word) for line in re.findall(r"(?m)^state (.*)", output) for word in line.split()]


def atoms_per_rank(output):
    """The most and the fewest, at the end of the last run."""
    return tuple(map(float, re.findall(r"Nlocal: +\S+ ave +(\S+) max +(\S+) min", output)[-1]))


@pytest.mark.parametrize("name", UNBALANCED)
def test_an_input_without_fix_balance_runs_exactly_as_under_lmp(lab, client, name):
    expected, output = lab.plain(UNBALANCED[name]), lab.advised(UNBALANCED[name])
    assert thermo(expected) and thermo(output) == thermo(expected)
    assert atoms_per_rank(output) == atoms_per_rank(expected)
    assert output.count(NOTICE) == 1
    assert client.call("status")["counters"]["jobs"] == 0


@pytest.mark.parametrize("name", BALANCED)
def test_atoms_energies_and_pressure_are_those_of_lmp(lab, name):
    expected, output = lab.plain(BALANCED[name]), lab.advised(BALANCED[name])
    assert states(expected) and states(output) == pytest.approx(states(expected), rel=1e-8)
    assert remaps(output) >= 2 and NOTICE not in output


@pytest.mark.parametrize(
    "text, ranks, variables, reason",
    [
        (SLAB + NVE + SHIFT + GCMC, 2, {}, "a remap can break fix gcmc"),
        (SRD + "fix lb all balance 20 3 shift x 10 1.1\n", 2, {}, "a remap can break fix srd"),
        (
            FLYING + RCB.replace("0 1.5", "0 9") + "comm_style brick\n",
            2,
            {},
            "rcb needs comm_style tiled",
        ),
        (FLYING + SHIFT, 1, {}, "there is only one rank"),
        (FLYING + "fix lb all balance 20 1.0 shift x 10 1.0\n", 2, {"QREMAP_DISABLE": "1"}, None),
    ],
    ids=["gcmc", "srd", "bricks", "one rank", "disabled"],
)
def test_where_it_cannot_be_advised_the_fix_acts_as_written(lab, text, ranks, variables, reason):
    lab.env |= variables
    text += "thermo_style custom step atoms pe ke f_lb f_lb[1] f_lb[2] f_lb[3]\nrun 20\nrun 20\n"
    expected, output = lab.plain(text, ranks=ranks), lab.advised(text, ranks=ranks)
    assert thermo(expected) and thermo(output) == thermo(expected)
    assert re.findall("acts as written, because (.*)", output) == ([reason] if reason else [])


COLLOID_BALANCE = "fix lb all balance 20 1.2 shift x 10 1.0 out cuts\n"


def solvent_added_after(commands):
    colloids, solvent = SRD.split("lattice sq 8")
    pairs = "pair_style zero 1.5\npair_coeff * *\nset type 1 mass 1\n"
    return f"{colloids}{pairs}{COLLOID_BALANCE}{commands}lattice sq 8{solvent}"


@pytest.mark.parametrize(
    "commands",
    ["", COLLOID_BALANCE, "unfix lb\n" + COLLOID_BALANCE.replace("lb", "other")],
    ids=["the same fix", "defined again", "another fix"],
)
def test_the_domains_stay_once_a_fix_arrives_that_a_remap_can_break(lab, commands):
    """The first run's domains are uneven for the solvent, so the fix would act."""
    text = solvent_added_after("balance 0.5 x 0.2\nrun 0\n")
    output = lab.advised(text + commands + "run 60\n")
    assert re.findall("stops remapping, because (.*)", output) == ["a remap can break fix srd"]
    assert lab.frames() == 0


@pytest.mark.parametrize(
    "before", ["", FLYING + SHIFT + "run 0\nclear\n"], ids=["first", "new box"]
)
def test_on_domains_that_advice_never_moved_the_fix_acts_as_written(lab, before):
    """`write_restart` initializes the fixes as a run does, but cuts nothing."""
    text = before + solvent_added_after("write_restart colloids.restart\n") + "run 60\n"
    expected, output = lab.plain(text), lab.advised(text)
    assert thermo(expected) and thermo(output) == thermo(expected)
    assert re.findall("acts as written, because (.*)", output) == ["a remap can break fix srd"]


def test_the_advice_takes_the_place_of_the_interval_and_threshold(lab):
    """The slab flies out of the domains that the run's setup made for it."""
    text = FLYING + "timer loop\nfix lb all balance {} shift x 10 1.0\nrun 150\n"
    most, fewest = atoms_per_rank(lab.advised(text.format("100000 9")))
    assert most < 2 * fewest
    lab.env["QREMAP_RULE"] = "never"
    most, fewest = atoms_per_rank(lab.advised(text.format("10 1.0")))
    assert most > 4 * fewest


def test_the_inputs_weights_and_other_keywords_are_kept(lab):
    output = lab.advised(
        SLAB
        + NVE
        + """region heavy block 0 0.9 0 4 0 4
group heavy region heavy
fix saved all property/atom d_weight
compute weight all property/atom d_weight
compute total all reduce sum c_weight
fix lb all balance 1000 1.0 shift y 10 1.0 weight group 1 heavy 5 weight store weight out cuts
thermo_style custom step c_total
run 40
print "state $(c_total) $(atoms + 4*count(heavy))"
"""
    )
    stored, expected = states(output)
    assert stored == expected
    assert lab.frames() == remaps(output) > 1


def test_a_rank_with_heavy_atoms_gets_fewer(lab):
    """The low quarter of the slab weighs as much as all the rest, three times over."""
    text = SLAB + "region heavy block 0 0.9 0 4 0 4\ngroup heavy region heavy\n"
    text += "fix lb all balance 10 1.0 shift x 10 1.0 weight group 1 heavy 9\n"
    most, fewest = atoms_per_rank(lab.counted(text + NVE + "run 40\n"))
    assert most > 3 * fewest


@pytest.mark.parametrize(
    "lists, interval, weights",
    [("every 50 check no", 1000, True), ("", 1000, True), ("", 0, True), ("", 1000, False)],
)
def test_the_costly_atoms_are_found_unless_weights_are_off(lab, lists, interval, weights):
    """Half of the atoms have some hundred neighbours, and the others none. No atom moves."""
    lab.env["QREMAP_DISABLE_WEIGHTS"] = "0" if weights else "1"
    output = lab.counted(
        f"""lattice sc 1
region box block 0 40 0 10 0 10
region costly block 0 19.5 0 10 0 10
create_box 2 box
create_atoms 1 box
set region costly type 2
mass * 1
pair_style lj/cut 0.5
pair_coeff * * 1 1
pair_coeff 2 2 1 1 4.5
neigh_modify delay 0 {lists}
fix lb all balance {interval} 1.0 shift x 10 1.0
run 200
"""
    )
    most, fewest = atoms_per_rank(output)
    assert most > 2 * fewest if weights else most == fewest


def test_the_daemon_hears_of_every_step_and_remap(lab, client):
    """Also after `clear`, which makes LAMMPS forget added styles, by each way to make a box."""
    style = "pair_style lj/cut 2.2\npair_coeff * * 1 1\n"
    again = f"neigh_modify delay 0\n{NVE}{SHIFT}run 50\nclear\n"
    output = lab.advised(
        f"""clear
{FLYING}write_data slab.data nocoeff
write_restart slab.restart
{again}read_data slab.data
{style}{again}read_restart slab.restart
{again}"""
    )
    jobs = client.collect("job.list", "jobs", profile="lammps-in.test")
    assert [job["steps"] for job in jobs] == [50] * 3
    assert sum(job["remaps"] for job in jobs) == remaps(output) - 3 > 3  # none before step 1


def test_the_advisor_follows_a_moving_load_with_weights(lab, client):
    output = lab.counted(FLYING + SHIFT + "run 500\n")
    [job] = client.collect("job.list", "jobs")
    assert job["weighted_remaps"] == job["remaps"] == remaps(output) - 1 > 0


@pytest.mark.parametrize("fix", ["shift xyz 10 1.05", "rcb"])
@pytest.mark.parametrize("runs", ["run 300", 'run 100 post no every 5 "print tick"'])
def test_an_even_melt_is_left_alone_despite_noisy_timers(lab, fix, runs):
    text = f"{MELT}comm_style tiled\nfix lb all balance 1000 1.1 {fix} out cuts\n{runs}\n"
    output = lab.counted(text, clock="0.1", ranks=4)
    assert "advised 0 remaps" in output and lab.frames() == 0
    assert thermo(output) == thermo(lab.plain(text, ranks=4))


def test_a_slow_rank_of_an_even_melt_gets_fewer_atoms(lab):
    text = MELT + "neigh_modify delay 0\n" + SHIFT + "run 300\n"
    most, fewest = atoms_per_rank(lab.counted(text, clock="0.02 40"))
    assert most > 3 * fewest


def test_the_log_counts_the_remaps_at_the_start_of_a_run(lab):
    fix = "fix lb all balance 1000 1.1 shift x 10 1.05 out cuts\n"
    move = "displace_atoms all move 4 0 0\n"
    lab.env["QREMAP_RULE"] = "never"
    output = lab.advised(f"{SLAB}{NVE}{fix}run 5\nrun 5\n{move}run 5\nrun 5\n")
    assert remaps(output) == lab.frames() == 2


def comm_style_is_linked_dynamically():
    libraries = subprocess.check_output(["ldd", shutil.which("lmp")], text=True)
    found = re.search(r"liblammps\S* => (\S+)", libraries)
    return found and b"comm_style" in subprocess.check_output(["readelf", "-rW", found[1]])


@pytest.mark.parametrize("unfix", ["unfix lb", ""])
@pytest.mark.parametrize("weights", ["", "weight group 1 all 2"])
def test_bricks_can_follow_where_only_advice_made_tiles(lab, weights, unfix):
    """With a long-range solver that no run has set up yet, and garbage in all new memory."""
    if not unfix and (lab.way == "plugin" or not comm_style_is_linked_dynamically()):
        pytest.skip("comm_style cannot be intercepted")
    text = f"""atom_style charge
{FLYING}set type 1 charge 0.1
comm_style tiled
fix lb all balance 1000 9 rcb {weights}
run 40
pair_style lj/cut/coul/long 2.2
pair_coeff * * 1 1
kspace_style pppm 1e-3
{unfix}
comm_style brick
kspace_style ewald 1e-3
{RUN}comm_style tiled
{RUN}comm_style brick
{RUN}"""
    expected = lab.plain(text, ranks=4)
    lab.env["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0:glibc.malloc.perturb=7"
    output = lab.advised(text, ranks=4)
    assert states(expected) and states(output) == pytest.approx(states(expected), rel=1e-8)
    assert remaps(output) >= 2


@pytest.mark.parametrize("unfix", ["unfix lb", ""])
def test_tiles_that_lmp_would_make_too_are_kept(lab, unfix):
    output = lab.advised(f"{FLYING}{RCB}run 40\n{unfix}\ncomm_style brick\n", status=1)
    assert "from tiled layout" in output


FILLING = """
region box block 0 40 0 10 0 10
create_box 2 box
mass * 1
pair_style lj/cut 2.5
pair_coeff * * 1 1
neigh_modify delay 0
compute_modify thermo_temp dynamic/dof yes
fix move all nve
region inside block 1 39 1 9 1 9
fix fill all deposit 60 1 3 123 region inside near 1.2 vx -2 2 vy -2 2 vz -2 2
"""
DRAINING = f"""
boundary f p p
{SLAB}{NVE}velocity all set 30 0 0
thermo_modify lost ignore
thermo 0
"""


@pytest.mark.parametrize("box", [FILLING, DRAINING], ids=["filling", "draining"])
@pytest.mark.parametrize("style", ["rcb", "shift xyz 10 1.05"])
def test_a_box_may_hold_fewer_atoms_than_ranks(lab, box, style):
    text = f"{box}comm_style tiled\nfix lb all balance 1000 9 {style}\nrun 200\n{STATE}"
    expected, output = lab.plain(text, ranks=8), lab.advised(text, ranks=8)
    assert states(output)[:2] == states(expected)[:2] and remaps(output) > 0


@pytest.mark.parametrize("before", ["", "run 30\n"], ids=["at once", "after a plain run"])
def test_verlet_split_keeps_matching_domains(lab, before):
    text = f"""atom_style charge
{FLYING}set type 1 charge 0.1
pair_style lj/cut/coul/long 2.2
pair_coeff * * 1 1
kspace_style pppm 1e-3
fix lb all balance 50 9 shift x 10 1.05
{before}run_style verlet/split
run 60
"""
    logs = []
    for start in lab.plain, lab.advised:
        start(text, ranks=4, switches=["-partition", "2x2"])
        logs.append((lab.folder / "log.lammps.0").read_text())
    assert thermo(logs[0]) and thermo(logs[1]) == thermo(logs[0])
    assert "acts as written, because a remap can break run_style verlet/split" in logs[1]


@pytest.mark.parametrize("end, status", [("quit", 0), ("quit 3", 3), ("no_such_command", 1)])
def test_a_job_that_ends_without_deleting_the_fix_is_closed(lab, client, end, status):
    output = lab.advised(f"{FLYING}{SHIFT}run 33\nrun 4 pre no\n{end}\n", status=status)
    [job] = client.collect("job.list", "jobs")
    assert (job["state"], job["steps"]) == ("closed", 37)
    assert "in 37 steps" in output


def test_the_inputs_own_rule_is_recorded(lab, client):
    lab.env["QREMAP_RULE"] = "own"
    text = FLYING + "fix lb all balance 20 1.1 shift x 10 1.0 out cuts\nrun 70\nrun 80\n"
    expected, output = lab.plain(text), lab.advised(text)
    assert thermo(expected) and thermo(output) == thermo(expected)
    [job] = client.collect("job.list", "jobs")
    assert (job["rule"], job["steps"], job["weighted_remaps"]) == ("own", 150, 0)
    assert job["remaps"] + 1 == remaps(output) == lab.frames() > 2


def test_the_fix_has_no_more_hooks_than_the_stock_one(lab):
    """Under KOKKOS, each hook would copy all atoms to the host and back."""
    output = lab.counted(f'{FLYING}{SHIFT}run 0\nprint "state $(f_clock[1])"\n')
    assert states(output) == [0]


def test_commands_between_runs_are_no_part_of_a_step(lab, client):
    text = f"{FLYING}{SHIFT}run 20\nshell sleep 0.2\nrun 20\nshell sleep 0.2\nrun 20 pre no\n"
    loops = re.findall(r"Loop time of (\S+)", lab.advised(text))
    [job] = client.collect("job.list", "jobs")
    assert 0 < job["step_time"] <= 1.001 * sum(map(float, loops))


def test_atoms_are_sorted_after_a_remap(lab):
    """LAMMPS sorts by layers along z, and writes one rank's atoms after the other's."""
    text = FLYING + "atom_modify sort 100000 1\nneigh_modify every 10 check no\n" + SHIFT
    lab.advised(text + "dump heights all custom 100 z.* z\nrun 100\n")
    heights = [float(z) for z in (lab.folder / "z.100").read_text().splitlines()[9:]]
    assert sum(later < z - 1.5 for z, later in zip(heights, heights[1:])) == 1


def test_loads_stay_within_the_step_when_it_suddenly_gets_cheaper(lab):
    dear = "pair_style lj/cut 6\npair_coeff * * 1 1\nrun 20\n"
    cheap = "pair_style zero 6\npair_coeff * *\nneigh_modify every 5 check no\nrun 100\n"
    assert "cannot be seconds" not in lab.advised(FLYING + SHIFT + dear + cheap)


def test_standard_input_is_read_and_advised_without_a_daemon(lab):
    lab.env["QREMAP_SOCKET"] = str(lab.folder / "absent.sock")
    assert remaps(lab.advised(FLYING + SHIFT + "run 60\n", standard_input=True)) >= 2


@pytest.mark.parametrize(
    "command, status",
    [
        ("fix heat all langevn 1 1 1 1", 1),
        ("fix lb all balance 10 1.0 shift x 10", 1),
        ("include absent.inc", 1),
        ("quit 3", 3),
    ],
)
def test_an_error_ends_the_job_as_under_lmp(lab, command, status):
    text = FLYING + SHIFT + f"run 10\n{command}\nwrite_data late.data\n"
    expected, output = lab.plain(text, status=status), lab.advised(text, status=status)
    error = "(?<!PMIX )ERROR[: ].*"  # Open MPI 5 sometimes adds its own, under lmp too
    assert set(re.findall(error, output)) == set(re.findall(error, expected))
    assert not (lab.folder / "late.data").exists()


@pytest.mark.skipif(not PLUGIN.exists(), reason="needs LAMMPS's PLUGIN package")
def test_the_plugin_changes_nothing_in_qremap_lammps(make_folder, daemon):
    text = f"{FLYING}plugin load {PLUGIN}\n{SHIFT}run 60\n"
    output = Lab(make_folder(), daemon, "program").advised(text)
    assert output.count("qremap advised") == 1 and NOTICE not in output
