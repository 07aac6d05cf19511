"""Times LAMMPS on 2 ranks: no balancing, a sweep of `fix balance`, and the qremap driver.

Usage: lammps.py [CASE...]

One pass over the sweep finds its three fastest settings. These are then timed again, in turns with
the other policies, so that the best of the sweep is not just its luckiest run.
"""

import itertools
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from harness import BUILD, Daemon
from library_harness import LAMMPS_EXAMPLES, mpi_environment, mpirun

ROUNDS = 7
INTERVALS = (1, 10, 50, 200, 1000)
THRESHOLDS = (1.0, 1.05, 1.2)


@dataclass
class Case:
    example: str
    variables: dict[str, int]
    setup: str
    steps: int


CASES = {
    "disc": Case("balance/in.balance", {"x": 250, "y": 100, "d": 70}, "timestep 0.0025", 6000),
    "bonds": Case(
        "balance/in.balance.bond.fast", {"x": 150, "y": 60, "d": 50}, "timestep 0.0025", 6000
    ),
    "pour": Case("pour/in.pour.2d", {}, "comm_style tiled", 40000),
}


@dataclass
class Policy:
    name: str
    fix: str = ""
    qremap: bool = False
    warm: bool = False
    seconds: list[float] = field(default_factory=list)


def input_text(case: Case, fix: str) -> str:
    """The example without its own balancing and length. Two files' dates time the run."""
    text = (LAMMPS_EXAMPLES / case.example).read_text()
    text = re.sub(r"(?m)^(fix\s+\S+\s+all\s+balance|run|thermo_style)\s.*$", "", text)
    return f"""{text}
{case.setup}
{fix}
print start file started
run {case.steps}
print $(atoms) file finished
"""


def run(case: Case, policy: Policy, folder: Path) -> int:
    """Adds one time to the policy, and returns the number of atoms at the end."""
    (folder / "in").write_text(input_text(case, policy.fix))
    command = mpirun(2, BUILD / "examples/qremap-lammps" if policy.qremap else "lmp")
    command += ["-in", "in", "-screen", "none"]
    for name, value in case.variables.items():
        command += ["-var", name, str(value)]
    env = mpi_environment(folder / "qremap.sock", OMPI_MCA_mpi_yield_when_idle="0")
    if not policy.warm:
        env["QREMAP_PROFILE"] = f"new-{len(policy.seconds)}"
    subprocess.run(command, cwd=folder, env=env, check=True, timeout=120)
    finished = folder / "finished"
    policy.seconds.append(finished.stat().st_mtime - (folder / "started").stat().st_mtime)
    return int(finished.read_text())


def measure(case: Case, folder: Path) -> None:
    sweep = [
        Policy(f"fix balance {every} {limit}", f"fix lb all balance {every} {limit} rcb")
        for every, limit in itertools.product(INTERVALS, THRESHOLDS)
    ]
    atoms = {run(case, policy, folder) for policy in sweep}
    sweep.sort(key=lambda policy: policy.seconds[0])
    print("One run each:", ", ".join(f"{p.name[12:]}: {p.seconds[0]:.2f} s" for p in sweep))

    finalists = [Policy(policy.name, policy.fix) for policy in sweep[:3]]
    warm = Policy("qremap, later runs", qremap=True, warm=True)
    policies = [Policy("no balancing"), *finalists, Policy("qremap, first run", qremap=True), warm]
    run(case, warm, folder)
    warm.seconds.clear()
    atoms |= {run(case, policy, folder) for _ in range(ROUNDS) for policy in policies}

    best = min(statistics.median(policy.seconds) for policy in finalists)
    print(f"{'policy':24} {'median s':>8} {'x best':>7}   range of {ROUNDS}")
    for policy in policies:
        median = statistics.median(policy.seconds)
        spread = f"{min(policy.seconds):.2f} to {max(policy.seconds):.2f}"
        print(f"{policy.name:24} {median:8.3f} {median / best:7.3f}   {spread}")
    print("Atoms at the end, over all runs:", *sorted(atoms))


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
