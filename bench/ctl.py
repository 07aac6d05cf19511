"""Times each qremapctl command on a small database and on a large one.

Usage: QREMAP_BUILD=DIR PYTHONPATH=tests bench/ctl.py [PROFILES [PAIRS]]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ctl_harness import Ctl
from harness import Client, Daemon, request

# "flow" is a remap profile with a full history, and "grid" a custom one with all the pairs.
THROUGH_DAEMON = [
    "status",
    "profiles",
    "jobs",
    "jobs --limit 0",
    "watch --count 1",
    "metrics",
    "show flow",
    "compare flow",
    "report flow",
    "show grid",
    "show grid --json",
    "choose grid --state 1",
    "learn grid --state 1 --action 0 --cost 1 --next 2",
    "export grid -o grid.json",
    "import grid.json --as copy",
    "learn copy --state 1 --action 0 --cost 1e300 --next 2",
    "restore copy",
    "reset copy",
    "delete copy",
    "create copy --actions 2",
    "delete copy --json",
    "export",
    "backup backup.db",
]
WITHOUT_DAEMON = [
    "--user status",
    "--user show flow",
    "--user compare flow",
]

Figures = dict[str, tuple[float, float]]


def add_profiles(client: Client, count: int) -> None:
    """Copies of a trained profile, each with one finished job."""
    for rule in ["qremap", "sar"] * 50:
        client.train("flow", steps=200, rule=rule)
    page = client.call("profile.export", profile="flow")
    names = [f"app-{i}" for i in range(count - 1)]
    client.call_many("import.add", ({**page, "profile": name} for name in names))
    client.call("import.commit")
    jobs = client.call_many("open", ({"profile": name} for name in names))
    client.call_many("step", ({**job, "time": 1, "max": 1, "mean": 0.9} for job in jobs))


def add_pairs(client: Client, count: int) -> None:
    client.call("profile.create", profile="grid", actions=2)
    for i in range(count):
        step = {"state": i // 2, "action": i % 2, "cost": i % 7 / 3, "next": None}
        client.send(request("learn", id=None, profile="grid", **step))
    client.call("sync")


def run(ctl: Ctl, command: str) -> tuple[float, float]:
    """Seconds, and the peak megabytes of qremapctl or of a process that it started."""
    program = str(ctl.command[0])
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "--format=%M", program, *command.split()],
        env=ctl.env,
        cwd=ctl.folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0 or not done.stderr.strip().isdigit():
        sys.exit(f"{command}: {done.stderr.decode()}")
    return seconds, int(done.stderr) / 1024


def medians(ctl: Ctl, commands: list[str], rounds: int) -> Figures:
    samples = [[run(ctl, command) for command in commands] for _ in range(rounds)]
    return {
        command: (statistics.median(s for s, _ in column), max(mb for _, mb in column))
        for command, column in zip(commands, zip(*samples))
    }


def measure(profiles: int, pairs: int, rounds: int) -> Figures:
    with tempfile.TemporaryDirectory(prefix="qremap-") as folder:
        ctl = Ctl(Path(folder))
        daemon = Daemon(folder, database=ctl.database).start()
        ctl.env["QREMAP_SOCKET"] = str(daemon.socket)
        try:
            with daemon.connect() as client:
                add_profiles(client, profiles)
            add_pairs(daemon.connect(), pairs)
            size = json.loads(ctl("status", "--json"))["store"]["bytes"]
            print(f"{profiles:,} remap profiles and {pairs:,} custom pairs: {size / 1e6:.1f} MB")
            figures = medians(ctl, THROUGH_DAEMON, rounds)
        finally:
            daemon.stop()
        return figures | medians(ctl, WITHOUT_DAEMON, rounds)


def main(profiles: int = 10_000, pairs: int = 1_000_000) -> None:
    small = measure(10, 1000, rounds=5)
    large = measure(profiles, pairs, rounds=1)
    print("\n| qremapctl | Small, ms | Large, ms | Large, peak MB |\n|---|--:|--:|--:|")
    for command, (seconds, megabytes) in large.items():
        cells = f"{1e3 * small[command][0]:.1f} | {1e3 * seconds:.0f} | {megabytes:.0f}"
        print(f"| `{command}` | {cells} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
