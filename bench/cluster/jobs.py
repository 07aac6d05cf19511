"""Runs the particle-in-cell example on real or simulated ranks, and finds its best settings."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from simgrid_harness import TOP, compile_for_simgrid, smpirun

BUILD = Path(os.environ["QREMAP_BUILD"])
SCORED_INPUT, TRAINING_INPUT = 1, 2
RANKS_A_NODE, NODES_A_SLOW_NODE = 8, 16


@dataclass(frozen=True)
class Cluster:
    name: str
    title: str
    ranks: int
    patches: int
    steps: int
    simulated: bool = True
    has_slow_nodes: bool = False

    def slow_ranks(self) -> list[int]:
        ranks = range(self.ranks if self.has_slow_nodes else 0)
        return [rank for rank in ranks if rank // RANKS_A_NODE % NODES_A_SLOW_NODE == 5]


@dataclass(frozen=True)
class Rule:
    every: int = 10
    ratio: float = 1.1
    cell: float = 0
    collision: float = 0
    timed: bool = False

    def __str__(self) -> str:
        name = "timed" if self.timed else "rule"
        return f"{name}:{self.every}:{self.ratio:g}:{self.cell:g}:{self.collision:g}"


@dataclass(frozen=True)
class Outcome:
    seconds: float
    lost: float
    remaps: int
    checksum: str


class Jobs:
    """Each job's output stays in the folder, and is used again by whoever asks for that job."""

    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self.cluster = cluster
        self.folder = folder / cluster.name
        self.folder.mkdir(parents=True, exist_ok=True)
        self.program = BUILD / "examples/pic/pic"
        if cluster.simulated:
            sources = TOP.glob("examples/pic/*.c")
            self.program = compile_for_simgrid(BUILD, self.folder / "pic", sources)

    def command(self, policy: str, seed: int) -> list[str]:
        cluster = self.cluster
        job = [str(word) for word in (self.program, policy, cluster.steps, cluster.patches, seed)]
        if not cluster.simulated:
            return ["mpirun", "-np", str(cluster.ranks), *job]
        slow = cluster.slow_ranks()
        return list(smpirun(cluster.ranks, *job, slow_ranks=slow, times_computing=True))

    def run(self, name: str, command: list[str]) -> Outcome:
        output = self.folder / f"{name}.txt"
        if not output.exists():
            output.write_bytes(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        line = output.read_text()
        print(f"{self.cluster.name} {name:28} {line}", end="", file=sys.stderr)
        seconds, lost, remaps, checksum = line.split()[1::2]
        return Outcome(float(seconds), float(lost), int(remaps), checksum)

    def with_rule(self, rule: Rule, purpose: str) -> Outcome:
        return self.run(f"{purpose}-{rule}", self.command(str(rule), SCORED_INPUT))

    def with_qremap(self, name: str, state: Path, seed: int) -> Outcome:
        wrapper = [str(BUILD / "qremapctl"), "run", "--database", str(state / "qremap.db"), "--"]
        return self.run(name, wrapper + self.command("qremap", seed))

    def train(self) -> None:
        (self.folder / "trained").mkdir(exist_ok=True)
        self.with_qremap("qremap-training", self.folder / "trained", TRAINING_INPUT)

    def advised(self, purpose: str, trained: bool) -> Outcome:
        """On a new profile, or on one that has seen a single job with another input."""
        with tempfile.TemporaryDirectory() as state:
            if trained:
                shutil.copytree(self.folder / "trained", state, dirs_exist_ok=True)
            name = f"qremap-{purpose}-{'second' if trained else 'first'}"
            return self.with_qremap(name, Path(state), SCORED_INPUT)

    def best_of(self, rules: Iterable[Rule]) -> Rule:
        """By the share of time lost, which the machine's changing speed disturbs least."""
        outcomes = {rule: self.with_rule(rule, "sweep") for rule in rules}
        return min(outcomes, key=lambda rule: outcomes[rule].lost / outcomes[rule].seconds)

    def sweep_weights(self) -> Rule:
        """The sweeps vary one thing at a time, on the very input that is scored."""
        best = self.best_of(Rule(20, 1, cell, 2) for cell in (0.5, 1, 1.5, 2.5))
        return self.best_of(replace(best, collision=weight) for weight in (0, 1, 2, 4))

    def sweep_timing(self, weighted: Rule) -> Rule:
        best = self.best_of(replace(weighted, timed=timed) for timed in (False, True))
        schedules = [(10, 1.02), (10, 1.1), (10, 1.25), (20, 1), (40, 1), (80, 1)]
        return self.best_of(replace(best, every=every, ratio=ratio) for every, ratio in schedules)
