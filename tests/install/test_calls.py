"""Calls that need a compiler or an MPI of their own: Fortran's, and those in an MPI-4 session."""

import shutil

import pytest

from harness import TOP
from library_harness import impostor, needs_mpi, only_job

LIBRARY = "$LDFLAGS -o program $(pkg-config --cflags --libs qremap-mpi)"


def test_a_job_opens_in_a_session(installed_mpich, daemon, client):
    installed_mpich.build(f"mpicc.mpich {TOP}/tests/lib/session.c {LIBRARY}")
    installed_mpich.output("./program", ranks=2, daemon=daemon)
    job = only_job(client)
    assert (job["state"], job["ranks"], job["steps"]) == ("closed", 2, 20)


@needs_mpi
@pytest.mark.skipif(not shutil.which("gfortran"), reason="needs gfortran")
def test_fortran_passes_on_what_the_program_knows(installed, make_folder):
    module = "$(pkg-config --variable=fortran_source qremap-mpi)"
    installed.build(f"mpif90 {module} {TOP}/tests/lib/calls.f90 {LIBRARY}")
    path, heard = make_folder() / "qremap.sock", []
    with impostor(path, None, None, heard):
        installed.output("./program", ranks=2, QREMAP_SOCKET=str(path))
    opened, *calls = (request["params"] for request in heard)
    ask = {"job": 1, "max": 4, "mean": 3.5, "steps_to_next": 10, "remap_cost": 0.5}
    assert opened["steps"] == 70
    assert calls[:5] == [
        {"job": 1, "time": 2, "max": 2, "mean": 1.5, "steps": 4, "can_remap": False},
        {"job": 1},
        ask,
        {**ask, "planned_max": 3.5, "planning_time": 0.25},
        {"job": 1, "time": 3, "max": 2, "mean": 1.5, "steps": 6, "can_remap": False},
    ]


@needs_mpi
@pytest.mark.skipif(not shutil.which("gfortran"), reason="needs gfortran")
def test_fortran_gives_kinds_and_room_and_gets_the_costs(installed, daemon):
    module = "$(pkg-config --variable=fortran_source qremap-mpi)"
    installed.build(f"mpif90 {module} {TOP}/tests/install/costs.f90 {LIBRARY}")
    done = installed.run("./program", ranks=2, daemon=daemon)
    assert done.returncode == 0, done.stderr
    printed = [(line.split()[0], float(line.split()[1])) for line in done.stdout.splitlines()]
    assert printed == [("T", pytest.approx(4, rel=0.05))] * 2
    assert "most" not in done.stderr
    done = installed.run("./program", "crowded", ranks=2, daemon=daemon)
    assert done.stderr.count("more than `most`") == 1
