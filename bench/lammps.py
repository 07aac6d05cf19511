"""Times LAMMPS on 2 ranks: no balancing, a sweep of `fix balance`, and qremap-lammps.

Usage: lammps.py [--counted RANKS] [--quick SECONDS] [CASE...]

One pass over the sweep finds its fastest setting without weights, and the two fastest of the rest.
These are then timed again, in turns with the other rows, so that the best of the sweep is not just
its luckiest run. qremap sorts the atoms after each remap, so the fastest setting also gets a row in
which LAMMPS sorts ten times as often as by default.

--quick leaves out the sweep, and takes the setting that an earlier one found. It starts no round
after SECONDS, but makes at least four.

With --counted the lost time is compared instead, on the clock of tests/lammps/counted.cpp.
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
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from harness import TOP, Daemon
from lammps_harness import COUNTED_LAMMPS, QREMAP_LAMMPS, remaps
from library_harness import LAMMPS_EXAMPLES, mpi_environment, mpirun

SECONDS_PER_CASE = 240  # no round starts after that
FEWEST_ROUNDS = 4
ANY_SETTING = "1000 1.1 {style}"  # of which qremap keeps only the style
SORTING = "atom_modify sort 100 0"

# An interval of 0 means every rebuild of the neighbour lists.
SWEEP = [
    f"{interval} {threshold} {{style}}"
    for interval, threshold in itertools.product((0, 10, 50, 100, 200, 1000), (1.0, 1.05, 1.2))
] + [
    f"{interval} 1.0 {{style}} weight {by} 1"
    for interval, by in itertools.product((50, 200, 1000), ("time", "neigh"))
]


@dataclass
class Case:
    input: Path
    changes: str
    steps: int
    best: str  # of the sweep on 2 ranks
    variables: dict[str, int] = field(default_factory=dict)
    style: str = "rcb"
    seed: str = ""  # the input's, if each round is to have another


DISC = {"x": 300, "y": 130, "d": 106}

# Fills the box around the disc. An atom of the gas has few neighbours, and so costs little.
GAS = """
region around sphere $(v_d/2+1) $(v_d/2/sqrt(3.0)+1) 0 $(v_d/2+2) side out
region inside block 2 $(v_x-2) 1 $(v_y-1) -0.5 0.5
region gas intersect 2 around inside
lattice hex 0.05
create_atoms 1 region gas
"""

BALANCE = LAMMPS_EXAMPLES / "balance/in.balance"
POUR = LAMMPS_EXAMPLES / "pour/in.pour.2d"
OURS = TOP / "bench/lammps_inputs"
SHIFT = "shift x 10 1.0"

CASES = {
    "disc": Case(BALANCE, "timestep 0.0025", 2500, "200 1.0 {style}", DISC),
    "gas": Case(BALANCE, GAS + "timestep 0.0025", 2000, "1000 1.0 {style} weight neigh 1", DISC),
    "shock": Case(OURS / "in.shock", "", 1500, "50 1.0 {style} weight time 1", style=SHIFT),
    "drop": Case(OURS / "in.drop", "", 1200, "100 1.0 {style}", style=SHIFT),
    "dam": Case(OURS / "in.dam", "", 6000, "100 1.05 {style}", style=SHIFT),
    "pour": Case(POUR, "comm_style tiled", 25000, "1000 1.05 {style}"),
    "pours": Case(POUR, "comm_style tiled", 25000, "1000 1.2 {style}", seed="4767548"),
}


@dataclass
class Row:
    name: str
    setting: str = ""
    command: str = ""
    advised: bool = False
    trained: bool = False
    seconds: list[float] = field(default_factory=list)
    remaps: list[int] = field(default_factory=list)


def simulate(
    case: Case, lines: str, command: list[str], folder: Path, seed: int, **variables: str
) -> int:
    """Runs the input with these lines for its own balancing and run. Returns the remaps."""
    text = case.input.read_text()
    text = re.sub(r"(?m)^(fix\s+\S+\s+all\s+balance|run|thermo_style)\s.*$", "", text)
    if case.seed:
        text = text.replace(case.seed, str(seed))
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
    lines += f"{row.command}\nprint start file started\n"
    lines += f"run {case.steps}\nprint $(atoms) file finished\n"
    command = mpirun(2, QREMAP_LAMMPS if row.advised else "lmp")
    round_number = len(row.seconds) + 1
    profile = "trained" if row.trained else f"new-{round_number}"
    variables = {"QREMAP_PROFILE": profile, "OMPI_MCA_mpi_yield_when_idle": "0"}
    row.remaps.append(simulate(case, lines, command, folder, round_number, **variables))
    finished = folder / "finished"
    row.seconds.append(finished.stat().st_mtime - (folder / "started").stat().st_mtime)
    return int(finished.read_text())


def sweep(case: Case, score: Callable[[str], float], unit: str) -> list[tuple[float, str]]:
    """The settings under which LAMMPS finishes, each with its score, from the least."""
    scores = []
    for setting in (pattern.format(style=case.style) for pattern in SWEEP):
        try:
            scores.append((score(setting), setting))
        except subprocess.CalledProcessError:
            print(f"LAMMPS fails with fix balance {setting}")
    scores.sort()
    print("The sweep:", ", ".join(f"{setting}: {value:.2f} {unit}" for value, setting in scores))
    return scores


def difference(row: Row, best: Row) -> str:
    """The mean over the rounds, with its 95% confidence interval."""
    shares = [own / other - 1 for own, other in zip(row.seconds, best.seconds)]
    student_t = 1.96 + 2.4 / (len(shares) - 2)  # within 1% from 4 rounds on
    margin = student_t * statistics.stdev(shares) / math.sqrt(len(shares))
    return f"{statistics.mean(shares):+.1%} ± {margin:.1%}"


def find_finalists(case: Case, folder: Path, atoms: set[int]) -> list[str]:
    """The fastest comes first."""

    def once(setting: str) -> float:
        row = Row(setting, setting)
        atoms.add(run(case, row, folder))
        return row.seconds[0]

    settings = [setting for _, setting in sweep(case, once, "s")]
    plain = next(setting for setting in settings if "weight" not in setting)
    finalists = [plain, *(setting for setting in settings if setting != plain)][:3]
    return sorted(finalists, key=settings.index)


def measure(case: Case, folder: Path, quick: float) -> None:
    atoms: set[int] = set()
    finalists = (
        [case.best.format(style=case.style)] if quick else find_finalists(case, folder, atoms)
    )
    rivals = [Row(f"`fix balance {setting}`", setting) for setting in finalists]
    sorting = Row(f"`fix balance {finalists[0]}`, `{SORTING}`", finalists[0], SORTING)
    setting = ANY_SETTING.format(style=case.style)
    first = Row("qremap, first job", setting, advised=True)
    trained = Row("qremap, later jobs", setting, advised=True, trained=True)
    rows = [*([] if quick else [Row("No balancing")]), *rivals, sorting, first, trained]
    run(case, Row("training", setting, advised=True, trained=True), folder)
    deadline = time.monotonic() + (quick or SECONDS_PER_CASE)
    while len(trained.seconds) < FEWEST_ROUNDS or time.monotonic() < deadline:
        atoms |= {run(case, row, folder) for row in rows}

    best = min(rivals, key=lambda row: statistics.mean(row.seconds))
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
        command = mpirun(ranks, COUNTED_LAMMPS)
        advised = simulate(case, lines, command, folder, 1, QREMAP_TIMEOUT="60", **variables)
        return 1000 * float((folder / "lost").read_text()), advised

    best, setting = sweep(case, lambda setting: lose(setting, QREMAP_DISABLE="1")[0], "ms")[0]
    print(f"\n| On {ranks} ranks | Lost ms | Against the best setting | Remaps |")
    print(f"|---|--:|--:|--:|\n| `fix balance {setting}` | {best:.1f} | | |")
    for ordinal in ("first", "second"):
        lost, advised = lose(ANY_SETTING.format(style=case.style))
        print(f"| qremap, {ordinal} job | {lost:.1f} | {lost / best - 1:+.0%} | {advised} |")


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
    parser.add_argument("--quick", type=float, default=0, metavar="SECONDS")
    arguments = parser.parse_args()
    for name in arguments.cases:
        print(f"\n{name}: {CASES[name].input.name}", flush=True)
        with folder_with_daemon() as folder:
            if arguments.counted:
                count(CASES[name], arguments.counted, folder)
            else:
                measure(CASES[name], folder, arguments.quick)


if __name__ == "__main__":
    main()
