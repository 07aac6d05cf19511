"""The p4est example's lost time under qremap, over that of the best plain policy.

usage: mesh.py [counted|timed]...
"""

import statistics
import sys
import tempfile
from collections.abc import Sequence

from harness import BUILD, Daemon
from library_harness import mpi_environment, mpirun, run

RULES = ["always", "never", *"1.02 1.05 1.1 1.15 1.2 1.3 1.45 1.6 1.8 2.1".split()]
TRAINING = range(11, 17)
SCORED = range(1, 4)
COLUMNS = ["always", "never", "best rule", "first", "trained", "weights", "trained"]

# The ranks, the example's options, and the steps that a cheap and a dear partition cost.
WAYS = {"counted": (8, ["-c"], (1, 20)), "timed": (2, ["-n", "600"], (0, 20))}


class Example:
    """Runs the example against a daemon."""

    def __init__(self, daemon: Daemon, ranks: int, options: list[str]) -> None:
        self.command = mpirun(ranks, BUILD / "examples/mesh/mesh", *options)
        self.daemon = daemon
        self.yields = str(int(ranks > 2))
        self.profiles = 0
        self.is_timed = "-c" not in options

    def average(self, lost: list[float]) -> float:
        """One stall of the machine can outweigh all that a timed run loses."""
        return statistics.median(lost) if self.is_timed else statistics.fmean(lost)

    def lost(self, policies: Sequence[str], seeds: Sequence[int]) -> list[list[float]]:
        """By policy and then by seed. The runs share one new profile."""
        self.profiles += 1
        env = mpi_environment(
            self.daemon.socket,
            QREMAP_PROFILE=f"mesh-{self.profiles}",
            QREMAP_TIMEOUT="60",
            OMPI_MCA_mpi_yield_when_idle=self.yields,
        )
        runs = [f"{policy}:{seed}" for policy in policies for seed in seeds]
        lines = iter(run(self.command + runs, env).splitlines())
        return [[float(next(lines).split()[3]) for _ in seeds] for _ in policies]

    def first_runs(self, policy: str) -> float:
        return self.average([self.lost([policy], [seed])[0][0] for seed in SCORED])

    def trained_runs(self, policy: str) -> float:
        return self.average(self.lost([policy], [*TRAINING, *SCORED])[0][len(TRAINING) :])


def print_row(title: str, example: Example) -> None:
    rules = {rule: example.average(lost) for rule, lost in zip(RULES, example.lost(RULES, SCORED))}
    best = min(rules, key=rules.__getitem__)
    advised = [
        runs(policy)
        for policy in ("qremap", "weights")
        for runs in (example.first_runs, example.trained_runs)
    ]
    cells = [f"{lost / rules[best]:.3f}" for lost in (rules["always"], rules["never"], *advised)]
    cells.insert(2, best)
    print(f"{title:32}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def main() -> None:
    print(f"{'lost time / the best rule':32}" + "".join(f"{name:>10}" for name in COLUMNS))
    for way in sys.argv[1:] or WAYS:
        ranks, options, costs = WAYS[way]
        for name, cost in zip(("cheap", "dear"), costs):
            with tempfile.TemporaryDirectory() as folder:
                daemon = Daemon(folder).start()
                try:
                    example = Example(daemon, ranks, [*options, "-d", str(cost)])
                    print_row(f"{way} on {ranks} ranks, {name}", example)
                finally:
                    daemon.stop()


if __name__ == "__main__":
    main()
