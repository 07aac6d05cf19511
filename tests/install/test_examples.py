"""The examples, and programs outside the tree that build against an installed copy."""

import re
import shutil
import sys

import pytest

from harness import BUILD, TOP
from library_harness import environment, mpi_environment, mpirun, needs_mpi, run


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The variables with which to build and run against the libraries, installed in a folder."""
    root = tmp_path_factory.mktemp("installed")
    targets = ["install-qremapincludeHEADERS", "install-pkgconfigDATA"]
    run(["make", "-C", BUILD, "-o", "Makefile", f"DESTDIR={root}", *targets], None)
    libdir = next(root.rglob("pkgconfig")).parent
    # libtool's install relinks in the build tree, which would disturb tests that run meanwhile.
    for library in (BUILD / "src/lib/.libs").glob("libqremap*.so*"):
        shutil.copy(library, libdir, follow_symlinks=False)
    for module in root.rglob("*.pc"):
        module.write_text(re.sub(r"(?m)^(\w+)=/", rf"\1={root}/", module.read_text()))
    flags = re.search(r"(?m)^CFLAGS = (.*)", (BUILD / "Makefile").read_text())[1]
    return {
        "PKG_CONFIG_PATH": str(libdir / "pkgconfig"),
        "LD_LIBRARY_PATH": str(libdir),
        "LDFLAGS": " ".join(flag for flag in flags.split() if flag.startswith("-fsanitize")),
    }


def build(command, sources, folder, installed):
    """Builds in a copy of the sources, with a shell command whose tool must be there."""
    if not shutil.which(command.split()[0]):
        pytest.skip(f"needs {command.split()[0]}")
    for source in sources:
        shutil.copy(TOP / "examples" / source, folder)
    run(command, environment(folder / "unused", **installed), shell=True, cwd=folder)


FLAGS = "-Wall -Werror $LDFLAGS -o solver"
MODULE = "$(pkg-config --cflags --libs qremap-mpi)"
FORTRAN = (
    f"mpif90 {FLAGS} -std=f2008 -ffpe-trap=invalid,zero,overflow"
    " $(pkg-config --variable=fortran_source qremap-mpi) %s $(pkg-config --libs qremap-mpi)"
)
SOLVERS = {
    "C": (f"mpicc {FLAGS} solver.c {MODULE}", ["solver.c"]),
    "C++": (f"mpicxx {FLAGS} solver.cpp {MODULE}", ["cmake/solver.cpp"]),
    "CMake": ("cmake . && make", ["cmake/solver.cpp", "cmake/CMakeLists.txt"]),
    "mpi_f08": (FORTRAN % "solver.f90", ["solver.f90"]),
    "mpi": (
        FORTRAN % "$(sed 's/use mpi_f08/use mpi/' solver.f90 >old.f90; echo old.f90)",
        ["solver.f90"],
    ),
}


@needs_mpi
@pytest.mark.parametrize("name", SOLVERS)
def test_a_solver_builds_against_the_installed_copy_and_runs(name, installed, tmp_path, daemon):
    if name.startswith("mpi") and not shutil.which("gfortran"):
        pytest.skip("needs gfortran")
    build(*SOLVERS[name], tmp_path, installed)
    env = mpi_environment(daemon.socket, QREMAP_TIMEOUT="60", **installed)
    remaps = re.findall(r"(\d+) remaps", run(mpirun(2, tmp_path / "solver"), env))
    (job,) = daemon.connect().collect("job.list", "jobs")
    assert remaps == [str(job["remaps"])] * 2 and job["remaps"] > 0
    assert (job["profile"], job["state"], job["ranks"]) == ("solver", "closed", 2)
    assert job["steps"] == (100 if name.startswith("mpi") else 200)


def test_the_plain_library_needs_no_mpi_and_its_headers_are_c99(installed, tmp_path):
    flags = "-std=c99 -pedantic $(pkg-config --cflags --libs qremap)"
    build(f"cc {FLAGS} regrid.c {flags}", ["regrid.c"], tmp_path, installed)
    libraries = run(["ldd", tmp_path / "solver"], environment(tmp_path / "unused", **installed))
    assert installed["LD_LIBRARY_PATH"] in libraries and "libmpi" not in libraries


@needs_mpi
def test_remapping_changes_no_particle(daemon, client):
    def result(ranks, policy):
        command = mpirun(ranks, BUILD / "examples/particles", policy, 200, 3000)
        words = run(command, mpi_environment(daemon.socket, QREMAP_TIMEOUT="60")).split()
        return int(words[3]), words[-1]

    _, checksum = result(1, "never")
    assert result(2, "always") == (200, checksum)
    assert result(3, "qremap") == (client.collect("job.list", "jobs")[0]["remaps"], checksum)


def test_the_python_client_in_the_guide_works(daemon, client):
    (code,) = re.findall(r"```python\n(.*?)```", (TOP / "docs/integration.md").read_text(), re.S)
    assert run([sys.executable, "-c", code], environment(daemon.socket)) in ("True\n", "False\n")
    (job,) = client.collect("job.list", "jobs")
    assert job["imbalance_time"] == pytest.approx(0.2)
