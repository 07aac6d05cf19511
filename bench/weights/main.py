"""Plays flows against a private daemon, and prints their scores.

Given docs/weights.md, it rewrites the table there, with the means alone, and the picture beside it.
"""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from flows import ERRATIC, MOVING, STEPS, Array, Flow, orbiting_cloud
from harness import Client, Daemon
from partitioners import GEOMETRIC, RANKS, Partitioner, greedy, slabs
from picture import draw

Scores = dict[str, float]

REMAP_COSTS = (0.5, 2.0, 8.0)  # in balanced steps
STEP_SECONDS = 0.01
TRAINING_SEEDS, SCORED_SEED = (1, 2), 0
PICTURED_STEPS = slice(120, 200)


class Policy(NamedTuple):
    rule: str = "qremap"
    weights: bool = False
    trained: bool = False
    noise: float = 0  # the timers' relative error


POLICIES = {
    "Usual rule": Policy("threshold:10:1.1"),
    "Stop-At-Rise": Policy("sar"),
    "qremap": Policy(trained=True),
    "Factors": Policy(weights=True, trained=True),
    "First job": Policy(weights=True),
    "Noisy timers": Policy(weights=True, trained=True, noise=0.05),
}


def record(flow: Flow, seed: int) -> Array:
    """A row of work for each step, in units of a rank's load in the mean step."""
    work = np.array(list(flow(np.random.default_rng(seed))))
    return np.asarray(work * RANKS * STEPS / work.sum())


def waiting(loads: Array) -> Array:
    return np.asarray(loads.max(axis=1) - loads.mean(axis=1))


def least_lost(work: Array, partition: Partitioner) -> Array:
    """For each remap cost, what the best schedule without weights loses, knowing the future."""
    costs, by_cell = np.array(REMAP_COSTS)[:, None], np.ascontiguousarray(work.T)
    until = np.full((len(costs), STEPS), np.inf)
    for start in range(1, STEPS):
        owners = partition(work[start - 1])
        loads = np.array([by_cell[owners == rank, start:].sum(axis=0) for rank in range(RANKS)])
        before = until[:, [start - 1]] + costs if start > 1 else 0
        until[:, start:] = np.minimum(until[:, start:], before + waiting(loads.T).cumsum())
    return until[:, -1]


def play(
    client: Client, work: Array, partition: Partitioner, cost: float, policy: Policy
) -> tuple[float, Array]:
    """One job. Returns its lost time, and the loads of its steps."""
    seconds, random = cost * STEP_SECONDS, np.random.default_rng(0)
    job = client.call("open", profile="flow", remap_cost=seconds, rule=policy.rule)["job"]
    owners, loads, remaps = partition(work[0]), [], 0
    for step in range(1, STEPS):
        loads.append(np.bincount(owners, work[step], RANKS))
        timed = STEP_SECONDS * loads[-1] * random.lognormal(0, policy.noise, RANKS)
        advice = client.call("step", job=job, time=timed.max(), loads=timed.tolist())
        if advice["remap"] and step < STEPS - 1:
            factors = client.call("weights", job=job)["weights"] if policy.weights else [1] * RANKS
            owners = partition(work[step] * np.array(factors)[owners])
            client.call("remapped", job=job, cost=seconds)
            remaps += 1
    client.call("close", job=job)
    return waiting(np.array(loads)).sum() + cost * remaps, np.array(loads)


def train_and_play(
    client: Client, runs: list[Array], partition: Partitioner, cost: float, policy: Policy
) -> tuple[float, Array]:
    """The last of the runs counts."""
    for work in runs if policy.trained else runs[-1:]:
        result = play(client, work, partition, cost, policy)
    client.call("profile.delete", profile="flow")
    return result


def score(client: Client, runs: list[Array], partition: Partitioner) -> Scores:
    least = least_lost(runs[-1], partition)
    return {
        name: geometric_mean(
            train_and_play(client, runs, partition, cost, policy)[0] / best
            for cost, best in zip(REMAP_COSTS, least)
        )
        for name, policy in POLICIES.items()
    }


def record_runs(flow: Flow) -> list[Array]:
    return [record(flow, seed) for seed in (*TRAINING_SEEDS, SCORED_SEED)]


def mean(cases: list[Scores]) -> Scores:
    return {name: geometric_mean(case[name] for case in cases) for name in POLICIES}


def measure(client: Client) -> dict[str, Scores]:
    """The table's rows. The first is the mean of the moving flows."""
    cases, packed = {}, []
    for name, flow in (MOVING | ERRATIC).items():
        runs = record_runs(flow)
        cases[name] = {title: score(client, runs, cut) for title, cut in GEOMETRIC.items()}
        if name in MOVING:
            packed.append(score(client, runs, greedy))
    by_flow = {name: mean(list(scores.values())) for name, scores in cases.items()}
    return {
        "**Moving flows**": mean([by_flow[name] for name in MOVING]),
        **{name: by_flow[name] for name in MOVING},
        **{title: mean([cases[name][title] for name in MOVING]) for title in GEOMETRIC},
        "**The same, packed**": mean(packed),
        **{f"**{name}**": by_flow[name] for name in ERRATIC},
    }


def illustrate(client: Client, scores: Scores) -> str:
    runs = record_runs(orbiting_cloud)
    plain, weighted = (
        train_and_play(client, runs, slabs, REMAP_COSTS[1], POLICIES[name])[1][PICTURED_STEPS]
        for name in ("qremap", "Factors")
    )
    bars = {
        "Every 10 steps above 1.1": scores["Usual rule"],
        "Stop-At-Rise": scores["Stop-At-Rise"],
        "qremap": scores["qremap"],
        "Best timing, in hindsight": 1,
        "qremap with factors": scores["Factors"],
    }
    return draw(plain, weighted, bars)


def tabulate(rows: dict[str, Scores]) -> str:
    table = f"| | {' | '.join(POLICIES)} |\n|---|{'--:|' * len(POLICIES)}\n"
    for title, scores in rows.items():
        table += f"| {title} | {' | '.join(f'{value:.2f}' for value in scores.values())} |\n"
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, help="the page to rewrite")
    page = parser.parse_args().page
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(folder).start()
        try:
            rows = measure(daemon.connect())
            picture = illustrate(daemon.connect(), next(iter(rows.values())))
        finally:
            daemon.stop()
    print(tabulate(rows))
    if page:
        table = tabulate({title.strip("*"): rows[title] for title in rows if "*" in title})
        marked = "(?s)(?<=<!-- table -->\n).*?(?=<!-- end -->)"
        page.write_text(re.sub(marked, f"\n{table}\n", page.read_text("utf-8")), "utf-8")
        page.with_suffix(".svg").write_text(picture, "utf-8")


if __name__ == "__main__":
    main()
