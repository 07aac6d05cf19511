"""The examples in each language, built outside the tree against an installed copy."""

import re
import shutil

import pytest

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


def check_solver(name, installed, daemon):
    fortran = name.startswith("mpi")
    if fortran and not shutil.which("gfortran"):
        pytest.skip("needs gfortran")
    command, *sources = SOLVERS[name]
    installed.build(command.format(mpi=installed.suffix), *sources)
    remaps = re.findall(r"(\d+) remaps", installed.output("./solver", ranks=2, daemon=daemon))
    (job,) = daemon.connect().collect("job.list", "jobs")
    assert remaps == [str(job["remaps"])] * 2 and job["remaps"] > 0
    assert (job["profile"], job["state"], job["ranks"]) == ("solver", "closed", 2)
    assert job["steps"] == (100 if fortran else 200)


@needs_mpi
@pytest.mark.parametrize("name", SOLVERS)
def test_a_solver_builds_and_runs(name, installed, daemon):
    check_solver(name, installed, daemon)


@pytest.mark.parametrize("name", ["C", "CMake", "mpi_f08"])
def test_a_solver_builds_and_runs_with_mpich(name, installed_mpich, daemon):
    check_solver(name, installed_mpich, daemon)


@pytest.mark.parametrize("program, library", [("openmpi", "mpich"), ("mpich", "openmpi")])
def test_the_build_for_the_other_mpi_says_so(program, library, installed, installed_mpich):
    builds = {"openmpi": installed, "mpich": installed_mpich}
    builds[program].build(f"mpicc.{program} {FLAGS} solver.c {MODULE}", "solver.c")
    done = builds[program].run(
        "./solver", ranks=2, LD_LIBRARY_PATH=str(builds[library].prefix / "lib")
    )
    assert done.returncode == 0 and done.stdout.count(" 0 remaps") == 2, done.stderr
    assert re.search(r"qremap: .*(Open MPI|MPICH)", done.stderr)


def test_the_plain_library_needs_no_mpi_and_its_headers_are_c99(installed):
    flags = "-std=c99 -pedantic $(pkg-config --cflags --libs qremap)"
    installed.build(f"cc {FLAGS} learner.c {flags}", "learner.c")
    libraries = installed.output("ldd", "solver")
    assert str(installed.prefix) in libraries and "libmpi" not in libraries
