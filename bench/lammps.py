"""Times LAMMPS on 2 ranks: no balancing, a sweep of `fix balance`, and qremap-lammps.

Usage: lammps.py [CASE...]

One pass over the sweep finds its fastest settings. These are then timed again, in turns with the
other rows, so that the best of the sweep is not just its luckiest run.
"""

import itertools
import math
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from harness import Daemon
from lammps_harness import QREMAP_LAMMPS, remaps
from library_harness import LAMMPS_EXAMPLES, mpi_environment, mpirun

ROUNDS = 7
STUDENT_T = 2.447  # for 95% and that many rounds
FINALISTS = 2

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


CASES = {
    "disc": Case("balance/in.balance", "timestep 0.0025", 2500, {"x": 300, "y": 130, "d": 106}),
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


def input_text(case: Case, setting: str) -> str:
    """The example without its own balancing and length. Two files' dates time the run."""
    text = (LAMMPS_EXAMPLES / case.example).read_text()
    text = re.sub(r"(?m)^(fix\s+\S+\s+all\s+balance|run|thermo_style)\s.*$", "", text)
    return f"""{text}
{case.changes}
{f"fix lb all balance {setting}" if setting else ""}
print start file started
run {case.steps}
print $(atoms) file finished
"""


def run(case: Case, row: Row, folder: Path) -> int:
    """Adds one run to the row, and returns the number of atoms at the end."""
    (folder / "in").write_text(input_text(case, row.setting))
    command = mpirun(2, QREMAP_LAMMPS if row.advised else "lmp", "-in", "in", "-screen", "none")
    for name, value in case.variables.items():
        command += ["-var", name, str(value)]
    env = mpi_environment(folder / "qremap.sock", OMPI_MCA_mpi_yield_when_idle="0")
    if not row.trained:
        env["QREMAP_PROFILE"] = f"new-{len(row.seconds)}"
    subprocess.run(command, cwd=folder, env=env, check=True, timeout=120)
    finished = folder / "finished"
    row.seconds.append(finished.stat().st_mtime - (folder / "started").stat().st_mtime)
    row.remaps.append(remaps((folder / "log.lammps").read_text()))
    return int(finished.read_text())


def difference(row: Row, best: Row) -> str:
    """The mean over the rounds, with its 95% confidence interval."""
    shares = [own / other - 1 for own, other in zip(row.seconds, best.seconds)]
    margin = STUDENT_T * statistics.stdev(shares) / math.sqrt(ROUNDS)
    return f"{statistics.mean(shares):+.1%} ± {margin:.1%}"


def measure(case: Case, folder: Path) -> None:
    sweep = [Row(setting, setting) for setting in SWEEP]
    atoms = {run(case, row, folder) for row in sweep}
    sweep.sort(key=lambda row: row.seconds[0])
    print("One run each:", ", ".join(f"{row.name}: {row.seconds[0]:.2f} s" for row in sweep))

    rivals = [Row("No balancing")]
    rivals += [Row(f"`fix balance {row.setting}`", row.setting) for row in sweep[:FINALISTS]]
    any_setting = "1000 1.1 rcb"
    trained = Row("qremap, later runs", any_setting, advised=True, trained=True)
    rows = [*rivals, Row("qremap, first run", any_setting, advised=True), trained]
    run(case, Row("training", any_setting, advised=True, trained=True), folder)
    atoms |= {run(case, row, folder) for _ in range(ROUNDS) for row in rows}

    best = min(rivals[1:], key=lambda row: statistics.mean(row.seconds))
    print("\n| | Seconds | Against the best setting | Remaps |\n|---|--:|--:|--:|")
    for row in rows:
        against = "" if row is best else difference(row, best)
        count = f"{statistics.mean(row.remaps):.0f}" if row.advised else ""
        print(f"| {row.name} | {statistics.mean(row.seconds):.3f} | {against} | {count} |")
    print("\nAtoms at the end, over all runs:", *sorted(atoms))


def main() -> None:
    for name in sys.argv[1:] or CASES:
        print(f"\n{name}: {CASES[name].example}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            daemon = Daemon(folder).start()
            try:
                measure(CASES[name], Path(folder))
            finally:
                daemon.stop()


if __name__ == "__main__":
    main()
