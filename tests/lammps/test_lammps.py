"""The LAMMPS driver gives the results of plain LAMMPS, however often it remaps."""

import re
import shutil
import subprocess

import pytest

from harness import BUILD
from library_harness import LAMMPS_EXAMPLES, impostor, mpi_environment, mpirun, reply, run

DRIVER = BUILD / "examples/qremap-lammps"

pytestmark = pytest.mark.skipif(
    not (DRIVER.exists() and shutil.which("lmp") and LAMMPS_EXAMPLES.exists()),
    reason="needs LAMMPS and its examples",
)

STATE = 'print "state $(step) $(atoms) $(pe) $(ke) $(press)"\n'
MELT = """
lattice fcc 0.8442
region box block 0 8 0 4 0 4
region left block 0 3 0 4 0 4
create_box 1 box
create_atoms 1 region left
mass 1 1
velocity all create 1.5 1 loop geom
pair_style lj/cut 2.5
pair_coeff * * 1 1
neigh_modify delay 0
"""


@pytest.fixture
def simulate(make_folder):
    """Runs an input, against a daemon that always says remap. Returns the states and the output."""
    folder = make_folder()
    env = mpi_environment(folder / "qremap.sock", QREMAP_TIMEOUT="60")

    def simulate(program, text, **variables):
        (folder / "in").write_text(text)
        output = run(mpirun(2, program, "-in", "in"), env | variables, cwd=folder)
        states = re.findall(r"(?m)^state (.*)", output)
        return [float(number) for state in states for number in state.split()], output

    with impostor(folder / "qremap.sock", lambda request: reply(request, {"remap": True})):
        yield simulate


def example(name, steps):
    text = (LAMMPS_EXAMPLES / name).read_text()
    return re.sub(r"(?m)^(thermo_style|run)\s.*", "", text) + f"run {steps}\n" + STATE


def remaps(output):
    return int(re.search(r"qremap advised (\d+) remaps", output)[1])


def imbalance(output):
    """Of the atoms, at the end of the last run."""
    mean, most = re.findall(r"Nlocal: +(\S+) ave +(\S+) max", output)[-1]
    return float(most) / float(mean)


INPUTS = {
    "own fix balance": lambda: example("balance/in.balance", 200),
    "pouring into an empty box": lambda: "comm_style tiled\n" + example("pour/in.pour.2d", 200),
    "ramps, variables and several runs": lambda: MELT
    + f"""fix heat all nvt temp 1.5 0.5 0.1
variable n equal 30
run $(v_n + 60) &
    post no # a comment
{STATE}run 150 upto start 0 stop 300
{STATE}print \"\"\"
run 1000
\"\"\"
run 20 every 10 "print hello"
{STATE}""",
    "elapsed steps, a minimization and a replica": lambda: MELT
    + f"""fix 1 all nve
variable push equal 0.01*elapsed
fix 2 all addforce v_push 0 0
run 100
{STATE}unfix 2
minimize 0 0 3 10
replicate 1 2 1
comm_style tiled
fix 3 all balance 50 1.1 rcb weight neigh 0.5
run 30
run 30 pre no
unfix 3
run 30
{STATE}""",
    "rigid bodies after a run": lambda: MELT
    + f"""fix 1 all nve
run 60
unfix 1
region corner block 0 1 0 1 0 1
group body region corner
group loose subtract all body
fix 1 loose nve
fix 2 body rigid/nve single
run 60
{STATE}""",
    "replica dynamics after a run": lambda: "atom_modify map array"
    + MELT
    + f"""fix 1 all nve
run 100
{STATE}compute event all event/displace 100
prd 20 10 1 5 10 event 1 min 0.1 0.1 2 5
""",
}


@pytest.mark.parametrize("name", INPUTS)
def test_atoms_energies_and_pressure_are_those_of_plain_lammps(simulate, name):
    expected, _ = simulate("lmp", INPUTS[name]())
    states, output = simulate(DRIVER, INPUTS[name]())
    assert states and states == pytest.approx(expected, rel=1e-8)
    assert remaps(output) >= 4


def test_a_remap_evens_out_the_atoms(simulate):
    """The atoms fly to the right, out of the domains that the run's setup made for them."""
    _, output = simulate(DRIVER, MELT + "velocity all set 2 0 0 sum yes\nfix 1 all nve\nrun 210\n")
    assert imbalance(output) < 1.15


def test_a_run_that_cannot_be_advised_keeps_its_own_balancing(simulate):
    text = MELT + "velocity all set 2 0 0 sum yes\nfix 1 all nve\n"
    text += "fix 2 all balance 10 1.0 shift x 10 1.0\nrun 0\nrun_style respa 2 2\nrun 210\n"
    _, output = simulate(DRIVER, text)
    assert remaps(output) == 0 and imbalance(output) < 1.15


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_from_another_system_runs_as_in_plain_lammps_when_switched_off(simulate, line_end):
    text = example("balance/in.balance", 100)
    states, output = simulate(DRIVER, "\ufeff" + text.replace("\n", line_end), QREMAP_DISABLE="1")
    assert states == simulate("lmp", text)[0] and remaps(output) == 0


@pytest.mark.parametrize(
    "text, cause",
    [(None, "No such file"), (b"r\0u\0n\0", "character"), (b"label a\njump SELF a", "jump SELF a")],
)
def test_an_input_that_cannot_be_run_is_refused(tmp_path, text, cause):
    if text:
        (tmp_path / "in").write_bytes(text)
    env = mpi_environment(tmp_path / "unused")
    done = subprocess.run([DRIVER, "-in", "in"], env=env, cwd=tmp_path, capture_output=True)
    assert done.returncode == 1 and cause in done.stderr.decode()
