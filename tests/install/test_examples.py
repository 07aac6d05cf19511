"""The examples in each language, built outside the tree against an installed copy."""

import re
import shutil

import pytest

from harness import TOP
from library_harness import needs_mpi

FLAGS = "-Wall -Werror $LDFLAGS -o solver"
MODULE = "$(pkg-config --cflags --libs qremap-mpi)"
FORTRAN = (
    f"mpif90{{mpi}} {FLAGS} -std=f2008 -ffpe-trap=invalid,zero,overflow"
    " $(pkg-config --variable=fortran_source qremap-mpi) %s $(pkg-config --libs qremap-mpi)"
)
CMAKE = ["cmake/solver.cpp", "cmake/CMakeLists.txt"]
SOLVERS = {
    "C": (f"mpicc{{mpi}} {FLAGS} solver.c {MODULE}", "solver.c"),
    "C++": (f"mpicxx{{mpi}} {FLAGS} solver.cpp {MODULE}", "cmake/solver.cpp"),
    "CMake": ("cmake -DMPI_CXX_COMPILER=mpicxx{mpi} . && make", *CMAKE),
    "mpi_f08": (FORTRAN % "solver.f90", "solver.f90"),
    "mpi": (
        FORTRAN % "$(sed 's/use mpi_f08/use mpi/' solver.f90 >old.f90; echo old.f90)",
        "solver.f90",
    ),
}


def build_solver(name, installed):
    if name.startswith("mpi") and not shutil.which("gfortran"):
        pytest.skip("needs gfortran")
    command, *sources = SOLVERS[name]
    installed.build(command.format(mpi=installed.suffix), *sources)


def check_solver(name, installed, daemon):
    build_solver(name, installed)
    remaps = re.findall(r"(\d+) remaps", installed.output("./solver", ranks=2, daemon=daemon))
    (job,) = daemon.connect().collect("job.list", "jobs")
    assert remaps == [str(job["remaps"])] * 2 and job["remaps"] > 0
    assert (job["profile"], job["state"], job["ranks"]) == ("solver", "closed", 2)
    assert job["steps"] == 200


@needs_mpi
@pytest.mark.parametrize("name", SOLVERS)
def test_a_solver_builds_and_runs(name, installed, daemon):
    check_solver(name, installed, daemon)


@pytest.mark.parametrize("name", ["C", "CMake", "mpi_f08"])
def test_a_solver_builds_and_runs_with_mpich(name, installed_mpich, daemon):
    check_solver(name, installed_mpich, daemon)


@pytest.mark.parametrize("program", ["openmpi", "mpich"])
@pytest.mark.parametrize("name", ["C", "CMake", "mpi_f08", "mpi"])
def test_the_build_for_the_other_mpi_says_so(name, program, installed, installed_mpich):
    other = installed_mpich if program == "openmpi" else installed
    other.suffix = f".{program}"
    build_solver(name, other)
    done = other.run("./solver", ranks=2)
    assert done.returncode == 0, done.stderr
    assert sorted(done.stdout.splitlines()) == ["rank 0: 0 remaps", "rank 1: 0 remaps"]
    assert re.search(r"qremap: .*(Open MPI|MPICH)", done.stderr)


def test_the_fortran_module_needs_no_module_of_mpi(installed):
    installed.build(f"gfortran -Wall -Werror -std=f2008 -c {TOP}/src/lib/qremap.f90")


def test_the_plain_library_needs_no_mpi_and_its_headers_are_c99(installed):
    flags = "-std=c99 -pedantic $(pkg-config --cflags --libs qremap)"
    installed.build(f"cc {FLAGS} learner.c {flags}", "learner.c")
    libraries = installed.output("ldd", "solver")
    assert str(installed.prefix) in libraries and "libmpi" not in libraries
