"""Times LAMMPS on 2 ranks: no balancing, a sweep of `fix balance`, and qremap-lammps.

Usage: lammps.py [--counted RANKS] [CASE...]

One pass over the sweep finds its fastest setting without weights, and the fastest of the rest.
These are then timed again, in turns with the other rows, so that the best of the sweep is not just
its luckiest run.

With --counted the lost time is compared instead, on the clock of lammps_counted.cpp.
"""

import argparse
import contextlib
import itertools
import math
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harness import BUILD, Daemon
from lammps_harness import QREMAP_LAMMPS, remaps
from library_harness import LAMMPS_EXAMPLES, mpi_environment, mpirun

SECONDS_PER_CASE = 80  # no round starts after that
FEWEST_ROUNDS = 5
ANY_SETTING = "1000 1.1 rcb"  # of which qremap keeps only the style

# An interval of 0 means every rebuild of the neighbour lists.
SWEEP = [
    f"{interval} {threshold} rcb"
    for interval, threshold in itertools.product((0, 10, 50, 200, 1000), (1.0, 1.05, 1.2))
] + [f"{interval} 1.0 rcb weight {by} 1" for interval in (50, 1000) for by in ("time", "neigh")]


@dataclass
class Case:
    example: str
    changes: str
    steps: int
    variables: dict[str, int] = field(default_factory=dict)


DISC = {"x": 300, "y": 130, "d": 106}

# Fills the box around the disc. An atom of the gas has few neighbours, and so costs little.
GAS = """
region around sphere $(v_d/2+1) $(v_d/2/sqrt(3.0)+1) 0 $(v_d/2+2) side out
region inside block 2 $(v_x-2) 1 $(v_y-1) -0.5 0.5
region gas intersect 2 around inside
lattice hex 0.05
create_atoms 1 region gas
"""

CASES = {
    "disc": Case("balance/in.balance", "timestep 0.0025", 2500, DISC),
    "gas": Case("balance/in.balance", GAS + "timestep 0.0025", 2000, DISC),
    "pour": Case("pour/in.pour.2d", "comm_style tiled", 25000),
}


@dataclass
class Row:
    name: str
    setting: str = ""
    advised: bool = False
    trained: bool = False
    seconds: list[float] = field(default_factory=list)
    remaps: list[int] = field(default_factory=list)


def simulate(case: Case, lines: str, command: list[str], folder: Path, **variables: str) -> int:
    """Runs the example with these lines for its own balancing and run. Returns the remaps."""
    text = (LAMMPS_EXAMPLES / case.example).read_text()
    text = re.sub(r"(?m)^(fix\s+\S+\s+all\s+balance|run|thermo_style)\s.*$", "", text)
    (folder / "in").write_text(f"{text}\n{case.changes}\n{lines}")
    command = [*command, "-in", "in", "-screen", "none"]
    for name, value in case.variables.items():
        command += ["-var", name, str(value)]
    env = mpi_environment(folder / "qremap.sock", **variables)
    subprocess.run(["timeout", "120", *command], cwd=folder, env=env, check=True)
    return remaps((folder / "log.lammps").read_text())


def run(case: Case, row: Row, folder: Path) -> int:
    """Adds one run to the row, timed by two files' dates. Returns the atoms at the end."""
    lines = f"fix lb all balance {row.setting}\n" if row.setting else ""
    lines += f"print start file started\nrun {case.steps}\nprint $(atoms) file finished\n"
    command = mpirun(2, QREMAP_LAMMPS if row.advised else "lmp")
    profile = "trained" if row.trained else f"new-{len(row.seconds)}"
    variables = {"QREMAP_PROFILE": profile, "OMPI_MCA_mpi_yield_when_idle": "0"}
    row.remaps.append(simulate(case, lines, command, folder, **variables))
    finished = folder / "finished"
    row.seconds.append(finished.stat().st_mtime - (folder / "started").stat().st_mtime)
    return int(finished.read_text())


def difference(row: Row, best: Row) -> str:
    """The mean over the rounds, with its 95% confidence interval."""
    shares = [own / other - 1 for own, other in zip(row.seconds, best.seconds)]
    student_t = 1.96 + 2.4 / (len(shares) - 2)  # within 1% from 5 rounds on
    margin = student_t * statistics.stdev(shares) / math.sqrt(len(shares))
    return f"{statistics.mean(shares):+.1%} ± {margin:.1%}"


def measure(case: Case, folder: Path) -> None:
    deadline = time.monotonic() + SECONDS_PER_CASE
    sweep = [Row(setting, setting) for setting in SWEEP]
    atoms = {run(case, row, folder) for row in sweep}
    sweep.sort(key=lambda row: row.seconds[0])
    print("One run each:", ", ".join(f"{row.name}: {row.seconds[0]:.2f} s" for row in sweep))

    plain = next(row for row in sweep if "weight" not in row.setting)
    finalists = [plain, next(row for row in sweep if row is not plain)]
    rivals = [Row("No balancing")]
    rivals += [Row(f"`fix balance {row.setting}`", row.setting) for row in finalists]
    trained = Row("qremap, later runs", ANY_SETTING, advised=True, trained=True)
    rows = [*rivals, Row("qremap, first run", ANY_SETTING, advised=True), trained]
    run(case, Row("training", ANY_SETTING, advised=True, trained=True), folder)
    while len(trained.seconds) < FEWEST_ROUNDS or time.monotonic() < deadline:
        atoms |= {run(case, row, folder) for row in rows}

    best = min(rivals[1:], key=lambda row: statistics.mean(row.seconds))
    print("\n| | Seconds | Against the best setting | Remaps |\n|---|--:|--:|--:|")
    for row in rows:
        against = "" if row is best else difference(row, best)
        advised = f"{statistics.mean(row.remaps):.0f}" if row.advised else ""
        print(f"| {row.name} | {statistics.mean(row.seconds):.3f} | {against} | {advised} |")
    print(f"\n{len(trained.seconds)} rounds. Atoms at the end, over all runs:", *sorted(atoms))


def count(case: Case, ranks: int, folder: Path) -> None:
    def lose(setting: str, **variables: str) -> tuple[float, int]:
        lines = f"fix clock all counted\nfix lb all balance {setting}\n"
        lines += f"run {case.steps}\nprint $(f_clock) file lost\n"
        command = mpirun(ranks, BUILD / "bench/lammps-counted")
        advised = simulate(case, lines, command, folder, QREMAP_TIMEOUT="60", **variables)
        return 1000 * float((folder / "lost").read_text()), advised

    sweep = []
    for setting in SWEEP:
        try:
            sweep.append((lose(setting, QREMAP_DISABLE="1")[0], setting))
        except subprocess.CalledProcessError:
            print(f"LAMMPS fails with fix balance {setting}")
    sweep.sort()
    print("The sweep:", ", ".join(f"{setting}: {lost:.1f} ms" for lost, setting in sweep))
    best, setting = sweep[0]
    print(f"\n| On {ranks} ranks | Lost ms | Against the best setting | Remaps |")
    print(f"|---|--:|--:|--:|\n| `fix balance {setting}` | {best:.1f} | | |")
    for ordinal in ("first", "second"):
        lost, advised = lose(ANY_SETTING)
        print(f"| qremap, {ordinal} run | {lost:.1f} | {lost / best - 1:+.0%} | {advised} |")


@contextlib.contextmanager
def folder_with_daemon() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(folder).start()
        try:
            yield Path(folder)
        finally:
            daemon.stop()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--counted", type=int, metavar="RANKS")
    arguments = parser.parse_args()
    for name in arguments.cases:
        print(f"\n{name}: {CASES[name].example}", flush=True)
        with folder_with_daemon() as folder:
            if arguments.counted:
                count(CASES[name], arguments.counted, folder)
            else:
                measure(CASES[name], folder)


if __name__ == "__main__":
    main()
