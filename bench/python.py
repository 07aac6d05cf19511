"""What the Python module adds to a step of 50 microseconds. Prints the table of docs/python.md."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import BUILD, TOP, Daemon
from library_harness import mpi_environment, mpirun

STEP, STEPS, BLOCKS = 50e-6, 1000, 21
KINDS = ["cells", "particles"]


def block(after_step: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(STEPS):
        end = time.perf_counter() + STEP
        while time.perf_counter() < end:
            pass
        after_step()
    return (time.perf_counter() - start) / STEPS


def row(title: str, call: Callable[[], object], shown: bool = True) -> None:
    added = statistics.median(block(call) - block(lambda: None) for _ in range(BLOCKS))
    if shown:
        print(f"| {title} | {added * 1e6:.2f} | {added / STEP:.1%} |", flush=True)


def measure_plain() -> None:
    import numpy
    import qremap

    for workers in 16, 1024:
        loads, counts = numpy.full(workers, STEP / 2), numpy.ones((workers, 2))
        with qremap.open(f"workers{workers}", kinds=KINDS) as job:
            row(f"NumPy arrays of {workers:,} workers", lambda: job.end_step(loads, counts))


def measure_mpi() -> None:
    import qremap
    from mpi4py import MPI

    with qremap.open("ranks", MPI.COMM_WORLD, kinds=KINDS) as job:
        shown = MPI.COMM_WORLD.rank == 0
        row("2 ranks", lambda: job.end_step(STEP / 2, (100, 200)), shown)
    with qremap.open("plain", MPI.COMM_WORLD) as job:
        row("2 ranks, without counts", lambda: job.end_step(1.0), shown)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        module = shutil.copytree(TOP / "python/qremap", Path(folder, "qremap"))
        (module / "libdir").write_text(str(BUILD / "src/lib/.libs"))
        daemon = Daemon(folder).start()
        try:
            path = f"{folder}:{os.environ['PYTHONPATH']}"
            env = mpi_environment(daemon.socket, PYTHONPATH=path, QREMAP_BUILD=str(BUILD))
            print("| `end_step`, 2 kinds | Microseconds | Of the step |\n|---|--:|--:|", flush=True)
            subprocess.run([sys.executable, __file__, "plain"], env=env, check=True)
            subprocess.run(mpirun(2, sys.executable, __file__, "mpi"), env=env, check=True)
        finally:
            daemon.stop()


if __name__ == "__main__":
    {"": main, "plain": measure_plain, "mpi": measure_mpi}["".join(sys.argv[1:])]()
