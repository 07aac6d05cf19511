"""Times `qremapctl run` around a short job, on databases of three sizes: see docs/operations.md."""

import statistics
import tempfile
import time
from pathlib import Path

from ctl_harness import Ctl
from run_harness import add_ballast, job

IN_TURN = 30
AT_ONCE = 50
PAIRS = (0, 200_000, 2_000_000)

# It needs no interpreter, whose start would take longer than the rest.
JOB = ["run", "--", "qremapctl", "learn", "grid", "--state=0", "--action=0", "--cost=1", "--next=0"]
TRAINED = "say(call('profile.get', profile='grid')['updates'] > 0); train('flow')"


def milliseconds(ctl: Ctl, *command: str) -> float:
    start = time.perf_counter()
    ctl(*command)
    return 1000 * (time.perf_counter() - start)


def measure(folder: Path, pairs: int) -> list[str]:
    ctl = Ctl(folder, "--user")
    ctl.env["PATH"] = f"{Path(ctl.command[0]).parent}:{ctl.env['PATH']}"
    ctl("create", "grid", "--actions", 1)
    if pairs:
        add_ballast(ctl, pairs)
    megabytes = ctl.database.stat().st_size / 1e6
    jobs = [milliseconds(ctl, *JOB) for _ in range(IN_TURN)]
    listing = statistics.median(milliseconds(ctl, "jobs") for _ in range(9))
    change = statistics.median(
        milliseconds(ctl, "create", f"p{n}", "--actions=1") for n in range(3)
    )
    start = time.perf_counter()
    array = [ctl.spawn(*job(TRAINED)) for _ in range(AT_ONCE)]
    trained = sum(run.communicate()[0] == "true\n" for run in array)
    times = statistics.median(jobs), statistics.mean(jobs), max(jobs), listing, change
    return [
        f"{megabytes:.3g} MB",
        *(f"{each:.0f} ms" for each in times),
        f"{time.perf_counter() - start:.1f} s, {trained} trained",
    ]


def main() -> None:
    print(f"| Database | Job: median | Mean | Slowest | `jobs` | `create` | {AT_ONCE} at once |")
    print("|---|---|---|---|---|---|---|")
    for pairs in PAIRS:
        with tempfile.TemporaryDirectory(prefix="qremap-") as folder:
            print("|", " | ".join(measure(Path(folder), pairs)), "|", flush=True)


if __name__ == "__main__":
    main()
