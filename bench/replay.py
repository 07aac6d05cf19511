"""Times qremap-sim replay on traces of several shapes, at one remap cost."""

import argparse
import math
import os
import random
import subprocess
import tempfile
import time
from typing import IO, NamedTuple


class Shape(NamedTuple):
    title: str
    objects: int
    ranks: int
    presence: float = 1  # the chance that an object has a row in a step


SHAPES = (
    Shape("100,000 objects on 4,096 ranks", 100_000, 4096),
    Shape("1,000 objects on 64 ranks", 1000, 64),
    Shape("2,000 objects, half absent from each step", 2000, 64, 0.5),
    Shape("10 objects on 4 ranks", 10, 4),
    Shape("2 objects on 2 ranks", 2, 2),
)


def write_trace(out: IO[str], shape: Shape, rows: int) -> int:
    """Each object's load wanders between 1/e and e. Returns the number of steps."""
    rng = random.Random(1)
    phases = [rng.uniform(0, 2 * math.pi) for _ in range(shape.objects)]
    steps = round(rows / shape.objects / shape.presence)
    for step in range(steps):
        for item in range(shape.objects):
            phases[item] += rng.uniform(-0.04, 0.04)
            if rng.random() < shape.presence:
                seconds = math.exp(math.sin(phases[item]))
                out.write(f"{step},{item},{seconds:.6f},{item * shape.ranks // shape.objects}\n")
    out.flush()
    return steps


def time_replay(sim: str, path: str) -> tuple[float, float]:
    """Seconds, and peak memory in MiB."""
    start = time.perf_counter()
    command = [sim, "replay", "--remap-steps", "3", path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("qremap-sim failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sim", help="the qremap-sim program")
    parser.add_argument("--rows", type=float, default=1e6)
    arguments = parser.parse_args()
    print(f"{f'{arguments.rows:,.0f} rows':44}{'steps':>10}{'seconds':>9}{'MiB':>6}")
    for shape in SHAPES:
        with tempfile.NamedTemporaryFile("w", suffix=".csv") as trace:
            steps = write_trace(trace, shape, int(arguments.rows))
            seconds, memory = time_replay(arguments.sim, trace.name)
        print(f"{shape.title:44}{steps:10,}{seconds:9.1f}{memory:6.0f}", flush=True)


if __name__ == "__main__":
    main()
