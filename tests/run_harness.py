"""Starts, pauses and kills the jobs of `qremapctl run`."""

import contextlib
import json
import os
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, TOP

# Each Q-value is the mean of its costs.
AVERAGING = ["--actions", 1, "--scale", 1, "--offset", 0, "--power", 1, "--bound", 100]


def preloaded(*names, **settings):
    """An environment with some of the shims in tests/*.c."""
    return {
        "LD_PRELOAD": " ".join(str(BUILD / f"tests/.libs/{name}.so") for name in names),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        **{f"QREMAP_TEST_{name.upper()}": value for name, value in settings.items()},
    }


def job(*code):
    return ["run", "--", sys.executable, "-S", TOP / "tests" / "ctl_job.py", *code]


def said(process):
    return json.loads(process.stdout.readline())


def paused(ctl, *code, **popen):
    """A job that has got as far as its first `pause()`."""
    process = ctl.spawn(*job(*code), **popen)
    assert said(process) == "ready"
    return process


def resume(process):
    print(file=process.stdin, flush=True)


def family(pid):
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (FileNotFoundError, ProcessLookupError):
        return []
    return [pid] + [member for child in children for member in family(int(child))]


def signal_family(process, number):
    """As a scheduler does, to each process of the job."""
    for pid in family(process.pid):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def kill_family(ctl, process):
    signal_family(process, signal.SIGSTOP)
    signal_family(process, signal.SIGKILL)
    ctl.finish(process, -signal.SIGKILL)


def entries(ctl, profile="grid"):
    return {e["state"]: (e["visits"], e["q"]) for e in ctl.json("show", profile)["entries"]}


def leftovers(ctl):
    """The files in the folder, but for the one spare copy."""
    names = [path.name for path in ctl.runs.iterdir() if path.is_file()]
    spare = [name for name in names if name.endswith(".spare")][:1]
    return [name for name in names if name not in spare]


def unmerged(ctl):
    """A killed job also leaves the note of its socket, for a day."""
    return [name for name in leftovers(ctl) if not name.endswith(".socket")]


@contextlib.contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    size = f"size={megabytes}m"
    if subprocess.run(["mount", "-t", "tmpfs", "-o", size, "tmpfs", folder]).returncode:
        pytest.skip("cannot mount a file system here")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with pytest.raises(OSError, match="No space"):
        (folder / "filler").write_bytes(bytes(8 << 20))


def query(path, text):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        return database.execute(text).fetchall()


def add_ballast(ctl, pairs):
    """Another profile, of about 60 bytes a pair."""
    ctl("create", "ballast", *AVERAGING)
    ctl("learn", "ballast", "--state", 0, "--action", 0, "--cost", 1.5, "--next", 0)
    query(
        ctl.database,
        f"WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT {pairs - 1}) "
        "INSERT INTO pairs SELECT id, i, i, 0, 1, 1, 0.1, 0.1, 0.1, 0.1, 0.1, 0, 0, 0, 0, 0, 0 "
        "FROM n, profiles WHERE name = 'ballast'",
    )
    query(ctl.database, f"UPDATE profiles SET pairs = {pairs} WHERE name = 'ballast'")
