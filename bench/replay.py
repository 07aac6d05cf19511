"""Times qremap-sim replay on traces of several shapes and formats, at one remap cost."""

import argparse
import math
import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

Step = list[tuple[int, float, int]]  # each object's number, seconds and rank


def long_table(steps: Iterator[Step]) -> Iterator[str]:
    for number, step in enumerate(steps):
        yield "".join(f"{number},{item},{seconds:.6f},{rank}\n" for item, seconds, rank in step)


def wide_table(steps: Iterator[Step]) -> Iterator[str]:
    for number, step in enumerate(steps):
        if number == 0:
            yield "step" + "".join(f",block-{item}" for item, _, _ in step) + "\n"
        yield str(number) + "".join(f",{seconds:.6f}" for _, seconds, _ in step) + "\n"


def transposed_table(steps: Iterator[Step]) -> Iterator[str]:
    columns = [[f",{seconds:.6f}" for _, seconds, _ in step] for step in steps]
    yield "object" + "".join(f",{number}" for number in range(len(columns))) + "\n"
    for item, row in enumerate(zip(*columns)):
        yield f"block-{item}{''.join(row)}\n"


def vt_json(steps: Iterator[Step]) -> Iterator[str]:
    yield '{"phases":['
    for number, step in enumerate(steps):
        tasks = ",".join(
            f'{{"entity":{{"collection_id":7,"id":{item},"index":[{item}],"migratable":true}},'
            f'"node":{rank},"time":{seconds:.6f}}}'
            for item, seconds, rank in step
        )
        yield f'{"," if number else ""}{{"id":{number},"tasks":[{tasks}]}}'
    yield "]}"


def warpx_table(steps: Iterator[Step]) -> Iterator[str]:
    for number, step in enumerate(steps):
        boxes = (
            f" {seconds:.6f} {rank} 0 {32 * item} 0 0 1024 9 node" for item, seconds, rank in step
        )
        yield f"{number} 0{''.join(boxes)}\n"


class Shape(NamedTuple):
    title: str
    objects: int = 1000
    ranks: int = 64
    presence: float = 1  # the probability that an object has a row in a step
    text: Callable[[Iterator[Step]], Iterator[str]] = long_table
    mapper: str = "greedy"
    compressed: bool = False


SHAPES = (
    Shape("1,000 objects on 64 ranks"),
    Shape("The same, with `--mapper curve`", mapper="curve"),
    Shape("The same, with a column for each object", text=wide_table),
    Shape("The same, with a column for each step", text=transposed_table),
    Shape("The same, as WarpX's table", text=warpx_table),
    Shape("The same, as vt's JSON under Brotli", text=vt_json, compressed=True),
    Shape("100,000 objects on 4,096 ranks", 100_000, 4096),
    Shape("2,000 objects, half absent from each step", 2000, 64, 0.5),
    Shape("10 objects on 4 ranks", 10, 4),
    Shape("2 objects on 2 ranks", 2, 2),
)


def make_steps(shape: Shape, rows: int) -> Iterator[Step]:
    """Each object's load wanders between 1/e and e."""
    rng = random.Random(1)
    angles = [rng.uniform(0, 2 * math.pi) for _ in range(shape.objects)]
    for _ in range(round(rows / shape.objects / shape.presence)):
        angles = [angle + 0.08 * (rng.random() - 0.5) for angle in angles]
        yield [
            (item, math.exp(math.sin(angle)), item * shape.ranks // shape.objects)
            for item, angle in enumerate(angles)
            if rng.random() < shape.presence
        ]


def time_replay(sim: str, shape: Shape, path: str) -> str:
    options = ["--remap-steps", "3", "--ranks", str(shape.ranks), "--mapper", shape.mapper]
    with subprocess.Popen([sim, "replay", *options, path], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("qremap-sim failed")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MiB"


def write_trace(shape: Shape, rows: int, path: str) -> None:
    with open(path, "w", encoding="utf-8") as trace:
        trace.writelines(shape.text(make_steps(shape, rows)))
    if shape.compressed:
        subprocess.run(["brotli", "-q", "1", path], check=True)


def measure(sim: str, shape: Shape, rows: int) -> str:
    # A child's peak memory starts at its parent's, so this process must stay small.
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/trace"
        with ProcessPoolExecutor(1) as writer:
            writer.submit(write_trace, shape, rows, path).result()
        return time_replay(sim, shape, path + ".br" * shape.compressed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sim", help="the qremap-sim program")
    parser.add_argument("--rows", type=float, nargs="+", default=[5e5, 5e6])
    arguments = parser.parse_args()
    sizes = [int(rows) for rows in arguments.rows]
    print("| Trace |", *(f"{rows:,} loads |" for rows in sizes))
    print("|---|" + "---:|" * len(sizes))
    for shape in SHAPES:
        cells = (f"{measure(arguments.sim, shape, rows)} |" for rows in sizes)
        print(f"| {shape.title} |", *cells, flush=True)


if __name__ == "__main__":
    main()
