"""Runs tests/lib/cluster.c on simulated ranks."""

import json

from harness import BUILD, PATIENCE, TOP
from library_harness import environment, run
from simgrid_harness import compile_for_simgrid, smpirun


def build_cluster(folder):
    return compile_for_simgrid(BUILD, folder / "cluster", [TOP / "tests/lib/cluster.c"])


def play(program, address, ranks, coupling, steps, seconds, noise, rule="", **shape):
    """What the program prints, with the share of time that qremap `added`."""
    rest = [shape.get(name, 0) for name in ("excess", "short_steps", "overhead")]
    command = smpirun(ranks, program, coupling, steps, seconds, noise, *rest)
    env = environment(address, QREMAP_TIMEOUT="60", QREMAP_RULE=rule)
    outcome = json.loads(run(command, env, patience=max(ranks, 5 * PATIENCE)))
    return {**outcome, "added": outcome["advised"] / outcome["plain"] - 1}
