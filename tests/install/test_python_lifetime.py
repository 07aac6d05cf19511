"""No order of close, collection, exit, fork and threads may crash or hang a Python program."""

import os

import pytest

from harness import TOP

PROGRAMS = TOP / "tests/python"


@pytest.mark.parametrize("name", ["cycle", "fork", "generator", "thread"])
def test_an_ordinary_program_ends_well_and_closes_its_jobs(name, installed, daemon):
    done = installed.python(PROGRAMS / f"{name}.py", daemon=daemon)
    assert (done.returncode, done.stderr) == (0, "")
    assert {job["state"] for job in daemon.connect().collect("job.list", "jobs")} == {"closed"}


def test_any_order(installed, daemon):
    seeds = 600 if os.environ.get("QREMAP_SOAK") else 60
    # Since 3.12, Python warns of any fork beside threads.
    command = "-Wignore::DeprecationWarning", PROGRAMS / "any_order.py", "0", str(seeds)
    done = installed.python(*command, daemon=daemon)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
