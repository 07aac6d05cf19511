"""The particle-in-cell example's run time under qremap and under its rivals."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from jobs import Cluster, Jobs, Outcome, Rule

CLUSTERS = {
    cluster.name: cluster
    for cluster in [
        Cluster("real", "2 real ranks", 2, 512, 2000, simulated=False),
        Cluster("2", "2 simulated ranks", 2, 512, 2000),
        Cluster("64", "64 ranks", 64, 4096, 300),
        Cluster("256", "256 ranks", 256, 16384, 300),
        Cluster("slow", "256, slow nodes", 256, 16384, 300, has_slow_nodes=True),
        Cluster("1024", "1,024 ranks", 1024, 65536, 200),
    ]
}
# Where a cluster's weights and timing are swept, if not on itself. On 1,024 ranks it takes an hour.
SWEPT_ON = {"2": ("real", "real"), "slow": ("256", "slow"), "1024": ("256", "256")}
POLICIES = [
    "Usual rule",
    "Scaled by timers",
    "Best of the sweep",
    "qremap, first",
    "qremap, second",
]

Outcomes = dict[str, list[Outcome]]


def sweep(name: str, folder: Path) -> Rule:
    weights, timing = (Jobs(CLUSTERS[other], folder) for other in SWEPT_ON.get(name, (name, name)))
    return timing.sweep_timing(weights.sweep_weights())


def measure(jobs: Jobs, swept: Rule, rounds: int) -> Outcomes:
    """The policies take turns, so that a change in the machine's speed meets them all."""
    outcomes: Outcomes = {policy: [] for policy in POLICIES}
    jobs.train()
    for name in (f"round{number + 1}" for number in range(rounds)):
        turns = [jobs.with_rule(rule, name) for rule in (Rule(), Rule(timed=True), swept)]
        turns += [jobs.advised(name, trained) for trained in (False, True)]
        for policy, outcome in zip(POLICIES, turns):
            outcomes[policy].append(outcome)
    if len({outcome.checksum for row in outcomes.values() for outcome in row}) > 1:
        raise SystemExit("the policies computed different results")
    return outcomes


def milliseconds(values: list[float]) -> str:
    low, middle, high = 1000 * min(values), 1000 * statistics.median(values), 1000 * max(values)
    return f"{middle:,.0f} ({low:,.0f}-{high:,.0f})"


def print_table(title: str, results: dict[str, Outcomes], member: str) -> None:
    print(f"\n| {title} | {' | '.join(POLICIES)} |\n|---|{'--:|' * len(POLICIES)}")
    for cluster, outcomes in results.items():
        cells = [milliseconds([getattr(job, member) for job in row]) for row in outcomes.values()]
        print(f"| {cluster} | {' | '.join(cells)} |")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clusters", nargs="*", help=f"of {', '.join(CLUSTERS)}; default all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder for the jobs, to resume from")
    parser.add_argument("--picture", type=Path, help="an SVG file to draw")
    arguments = parser.parse_args()
    if set(arguments.clusters) - set(CLUSTERS) or arguments.rounds < 1:
        parser.error(f"name clusters of {', '.join(CLUSTERS)}, and at least one round")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    for name in [name for name in os.environ if name.startswith("QREMAP_")]:
        del os.environ[name]
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    results, settings = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        for name in arguments.clusters or CLUSTERS:
            title = CLUSTERS[name].title
            settings[title] = sweep(name, folder)
            results[title] = measure(
                Jobs(CLUSTERS[name], folder), settings[title], arguments.rounds
            )
    print(
        f"\nMedians and ranges of {arguments.rounds} jobs. All policies computed the same result."
    )
    print_table("Run time, ms", results, "seconds")
    print_table("Lost time, ms", results, "lost")
    print(*(f"\nBest of the sweep, {title}: {rule}" for title, rule in settings.items()))
    if arguments.picture:
        from bars import draw  # only this needs matplotlib

        draw(results, arguments.picture)


if __name__ == "__main__":
    main()
