"""What the fault tests and the daemon's benchmark share: a faulty disk, a load, and gauges."""

import contextlib
import json
import os
import resource
import sqlite3
import subprocess
import time
from pathlib import Path

from harness import BUILD, RpcError

SOAK = bool(os.environ.get("QREMAP_SOAK"))

# A sanitizer keeps freed memory and shadows the rest, so bounds on memory say nothing there.
SANITIZED = "-fsanitize" in (BUILD / "config.status").read_text()

MB = 1 << 20


def scaled(short, long):
    """The size of a test in `make pytest`, and in `make soak`."""
    return long if SOAK else short


class Disk:
    """The switch of tests/faulty_disk.c, for a daemon that has `env` in its environment."""

    def __init__(self, folder):
        self.link = Path(folder) / "fault"
        self.env = {
            "LD_PRELOAD": str(BUILD / "tests/.libs/faulty_disk.so"),
            "QREMAP_TEST_DISK": str(self.link),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    @contextlib.contextmanager
    def fault(self, name):
        self.link.symlink_to(name)
        try:
            yield
        finally:
            self.link.unlink()


def check_integrity(database):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def allow_descriptors():
    """Lets this process open as many sockets as the system allows it. Returns how many."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    return hard


def open_jobs(client, profiles):
    """One job for each profile name, in the form that run_load takes."""
    opened = client.call_many("open", ({"profile": name, "remap_cost": 0.05} for name in profiles))
    return [(client.socket, result["job"]) for result in opened]


def run_load(mode, jobs, seconds=3600, requests=10**12, dialect="qremap", prefix=()):
    """Runs bench/load on (socket, job) pairs, and returns its figures."""
    timeouts = {link: link.gettimeout() for link, _ in jobs}
    for link in timeouts:
        link.setblocking(True)
    output = subprocess.check_output(
        [*prefix, BUILD / "bench/load", mode, dialect, str(seconds), str(requests)],
        input="".join(f"{link.fileno()} {job}\n" for link, job in jobs).encode(),
        pass_fds=[link.fileno() for link in timeouts],
        timeout=seconds + 120,
    )
    for link, timeout in timeouts.items():
        link.settimeout(timeout)
    return json.loads(output)


def stage(client, name, pairs):
    """Stages a custom profile of that size."""
    with contextlib.suppress(RpcError):
        client.call("profile.create", profile="template", actions=1)
    header = {"header": client.call("profile.export", profile="template")["header"]}
    header["header"].update(pairs=pairs, updates=pairs)
    for first in range(0, pairs, 2000):
        states = range(first, min(first + 2000, pairs))
        rows = [[state, 0, 1, 1, 0.1, 0.1, 0.1, 0.1, 0.1] + [0] * 6 for state in states]
        client.call("import.add", profile=name, rows=rows, **header)
        header = {}


def store(client, name, pairs):
    stage(client, name, pairs)
    client.call("import.commit", replace=True)


def nameless_bytes(pid):
    """The size of the deleted files that a process holds open."""
    files = Path(f"/proc/{pid}/fd").iterdir()
    total = 0
    for file in files:
        with contextlib.suppress(FileNotFoundError):  # closed meanwhile
            total += file.stat().st_size * ("(deleted)" in str(file.readlink()))
    return total


def _status_field(path, name):
    lines = Path(path, "status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name + ":"))


def resident_bytes(pid, peak=False):
    return _status_field(f"/proc/{pid}", "VmHWM" if peak else "VmRSS") * 1024


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def wake_ups(pid, seconds):
    """How often the process's threads were put on a CPU in that time. A spin counts too."""

    def switches():
        return sum(
            _status_field(task, kind + "voluntary_ctxt_switches")
            for task in Path(f"/proc/{pid}/task").iterdir()
            for kind in ("", "non")
        )

    before, cpu = switches(), cpu_seconds(pid)
    time.sleep(seconds)
    return switches() - before + (cpu_seconds(pid) > cpu)
