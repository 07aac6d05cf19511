"""What the library costs a job on 2 ranks: call by call, and when its daemon fails.

The daemon and the echo server are pinned alike, since a round trip depends on where they run.
"""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD, Daemon, Munged, built_with, free_port, wait_for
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


def time_particles(fault: str) -> None:
    """The particle example, whose daemon gets this signal after 500 of its 1,000 steps."""
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(folder).start()
        client = daemon.connect()
        command = mpirun(2, BUILD / "examples/particles", "qremap")
        env = mpi_environment(daemon.socket, OMPI_MCA_mpi_yield_when_idle="0")
        print(f"{fault:8}", end="", flush=True)
        with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL):
            wait_for(lambda: client.call("status")["counters"]["steps"] >= 500)
            if fault != "none":
                daemon.process.send_signal(signal.Signals[fault])
        daemon.kill()


def main() -> None:
    cpus = sorted(os.sched_getaffinity(0))
    measure("Servers on rank 0's core", cpus[0])
    measure("Servers on another core", cpus[-1])
    if built_with("MUNGE"):
        measure("Servers on rank 0's core; the daemon, not the bare trip, on TCP", cpus[0], True)
    print("\nThe particle example, with a signal to its daemon halfway")
    for fault in ["none", "SIGKILL", "SIGSTOP"] * 3:
        time_particles(fault)


if __name__ == "__main__":
    main()
