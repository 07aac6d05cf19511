"""Runs bench/library on 2 ranks, with a daemon and an echo server that are pinned alike.

Where a server runs changes a round trip several times over, so the scheduler may not choose.
"""

import contextlib
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD, Daemon, Munged, built_with, free_port
from library_harness import mpi_environment, mpirun, serving


def measure(title: str, cpu: int, tcp: bool = False) -> None:
    pin = ["taskset", "--cpu-list", str(cpu)]

    def echo(connection: socket.socket) -> None:
        subprocess.run([*pin, BUILD / "bench/echo"], stdin=connection.fileno(), check=True)

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(serving(folder / "echo", echo))
        env = mpi_environment(folder / "qremap.sock", OMPI_MCA_mpi_yield_when_idle="0")
        config = ""
        if tcp:
            munged, port = Munged(folder), free_port()
            stack.callback(munged.stop)
            config = munged.tcp_config(port)
            env["QREMAP_SOCKET"] = f"tcp://127.0.0.1:{port}"
            env["QREMAP_MUNGE_SOCKET"] = str(munged.socket)
        stack.callback(Daemon(folder, config, prefix=pin).start().stop)
        print(f"\n{title}", flush=True)
        subprocess.run(mpirun(2, BUILD / "bench/library", folder / "echo"), env=env, check=True)


def main() -> None:
    cpus = sorted(os.sched_getaffinity(0))
    measure("Servers on rank 0's core", cpus[0])
    measure("Servers on another core", cpus[-1])
    if built_with("MUNGE"):
        measure("Servers on rank 0's core; the daemon, not the bare trip, on TCP", cpus[0], True)


if __name__ == "__main__":
    main()
