"""The time that the library's calls add to a job on 2 ranks, which share their cores with qremapd.

usage: library.py [unix|tcp|mpich]...
"""

import contextlib
import sys
import tempfile
from pathlib import Path

from harness import BUILD, TOP, Daemon, Munged, built_with, free_port
from library_harness import build_with_mpich, mpi_environment, mpirun, run

TITLES = {"unix": "a Unix socket", "tcp": "TCP loopback", "mpich": "a Unix socket, with MPICH"}


def measure(transport: str) -> None:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env = mpi_environment(
            folder / "qremap.sock", OMPI_MCA_mpi_yield_when_idle="0", QREMAP_TIMEOUT="60"
        )
        config = ""
        if transport == "tcp":
            munged, port = Munged(folder), free_port()
            stack.callback(munged.stop)
            config = munged.tcp_config(port)
            env["QREMAP_SOCKET"] = f"tcp://127.0.0.1:{port}"
            env["QREMAP_MUNGE_SOCKET"] = str(munged.socket)
        stack.callback(Daemon(folder, config).start().stop)
        print(f"\nAdded time over {TITLES[transport]}", flush=True)
        command = mpirun(2, BUILD / "bench/library")
        if transport == "mpich":
            program = build_with_mpich(folder / "library", TOP / "bench/library.c")
            command = ["mpirun.mpich", "-np", "2", "-bind-to", "core", str(program)]
        print(run(command, env), end="")


if __name__ == "__main__":
    for each in sys.argv[1:] or (["unix", "tcp"] if built_with("MUNGE") else ["unix"]):
        measure(each)
