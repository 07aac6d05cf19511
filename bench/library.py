"""The time that the library's calls add to a job on 2 ranks, which share their cores with qremapd.

usage: library.py [unix|tcp]...
"""

import contextlib
import sys
import tempfile
from pathlib import Path

from harness import BUILD, Daemon, Munged, built_with, free_port
from library_harness import mpi_environment, mpirun, run

TITLES = {"unix": "a Unix socket", "tcp": "TCP loopback"}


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
        print(run(mpirun(2, BUILD / "bench/library"), env), end="")


if __name__ == "__main__":
    for each in sys.argv[1:] or (["unix", "tcp"] if built_with("MUNGE") else ["unix"]):
        measure(each)
