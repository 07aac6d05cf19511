"""A pytest plugin: fails the run if any test's daemon makes a call that its unit would deny.

scripts/test loads it with `-p syscall_filter`. It cannot be used with LeakSanitizer.
"""

import functools
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

import harness


@functools.cache
def expand(name):
    if not name.startswith("@"):
        return {name}
    words = subprocess.check_output(["systemd-analyze", "syscall-filter", name], text=True)
    members = [line.strip() for line in words.splitlines()[1:]]
    return set().union(*(expand(member) for member in members if member and member[0] != "#"))


def allowed_calls():
    allowed = set()
    for line in (harness.BUILD / "systemd/qremapd.service").read_text().splitlines():
        key, _, value = line.partition("=")
        if key == "SystemCallFilter":
            calls = set().union(*map(expand, value.lstrip("~").split()))
            allowed = allowed - calls if value.startswith("~") else allowed | calls
    return allowed


def tracer(log):
    """Logs denied calls only. With -D the traced program keeps the pid that its parent knows."""
    # SQLite gives its files away with fchown only as root, which the unit's user is not.
    allowed = allowed_calls() | ({"fchown"} if os.geteuid() == 0 else set())
    others = "!" + ",".join("?" + call for call in sorted(allowed))
    options = "-DDD -f -qq --seccomp-bpf -e signal=none -A".split()
    return ["strace", *options, "-e", f"trace={others}", "-o", str(log)]


def denied_calls(log):
    """strace also writes a line with ??? when a process is killed in some call or other."""
    return [line for line in log.read_text().splitlines() if "???" not in line]


@pytest.fixture(scope="session", autouse=True)
def traced_daemon():
    with tempfile.TemporaryDirectory(prefix="qremap-") as name:
        Path(name).chmod(0o755)
        log, wrapper = Path(name, "log"), Path(name, "qremapd")
        subprocess.run([*tracer(log), "nice", "true"], check=True)
        harness.wait_for(lambda: "setpriority" in log.read_text(), "the tracer to catch nice")
        log.write_text("")
        log.chmod(0o666)

        wrapper.write_text(
            f'#!/bin/sh\nexec {shlex.join([*tracer(log), str(harness.QREMAPD)])} "$@"'
        )
        wrapper.chmod(0o755)
        harness.QREMAPD = wrapper
        yield
        assert denied_calls(log) == []
