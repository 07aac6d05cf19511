"""Builds and installs the client libraries as a site would: from the tarball, for one MPI."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, TOP
from library_harness import mpi_environment, run

CONFIGURED = dict(re.findall(r"(?m)^(CC|CFLAGS) = (.*)", (BUILD / "Makefile").read_text()))
SANITIZERS = " ".join(re.findall(r"-fsanitize\S+", CONFIGURED["CFLAGS"]))

# Headers that only the daemon and the tools need, and the modules that the libraries may use.
UNWANTED_HEADERS = ["event2/event.h", "sqlite3.h", "ini.h", "csv.h", "brotli/decode.h"]
WANTED_MODULES = ["jansson", "munge"]


class Installed:
    """A prefix, and the way to build and run programs against it in a folder."""

    def __init__(self, prefix, suffix, folder):
        self.prefix, self.suffix, self.folder = prefix, suffix, folder
        self.sanitizers = SANITIZERS

    def environment(self, address=None, **variables):
        settings = {
            "PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig"),
            "CMAKE_PREFIX_PATH": str(self.prefix),
            "PYTHONPATH": str(next(self.prefix.glob("lib*/python3*/*-packages"))),
            "LDFLAGS": SANITIZERS,
            "QREMAP_TIMEOUT": "60",
        }
        return mpi_environment(address or self.folder / "absent", **{**settings, **variables})

    def build(self, command, *examples):
        """Runs a shell command, whose tool must be there, beside copies of some examples."""
        if not shutil.which(command.split()[0]):
            pytest.skip(f"needs {command.split()[0]}")
        for example in examples:
            shutil.copy(TOP / "examples" / example, self.folder)
        return run(command, self.environment(), shell=True, cwd=self.folder)

    def run(self, *command, ranks=None, daemon=None, **variables):
        """The finished process, whatever its status."""
        launcher = [f"mpirun{self.suffix}", "-np", str(ranks)] if ranks else []
        variables.setdefault("LD_LIBRARY_PATH", str(self.prefix / "lib"))
        env = self.environment(daemon and daemon.socket, **variables)
        options = dict(capture_output=True, text=True, timeout=120)
        return subprocess.run([*launcher, *command], env=env, cwd=self.folder, **options)

    def output(self, *command, **options):
        done = self.run(*command, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def python(self, *arguments, **options):
        """The finished process. The module has to find its libraries with no LD_LIBRARY_PATH."""
        if "address" in self.sanitizers:
            runtime = self.output("cc", "-print-file-name=libasan.so").strip()
            options.update(LD_PRELOAD=runtime, PYTHONMALLOC="malloc")
        return self.run(sys.executable, *arguments, LD_LIBRARY_PATH="", **options)


def hide_other_libraries(folder):
    """Arguments for configure that imitate a machine with no C++ and few libraries."""
    for header in UNWANTED_HEADERS:
        (folder / header).parent.mkdir(parents=True, exist_ok=True)
        (folder / header).write_text("#error not for the client libraries\n")
    for module in WANTED_MODULES:
        found = subprocess.run(["pkg-config", "--variable=pcfiledir", module], capture_output=True)
        if found.returncode == 0:
            shutil.copy(Path(os.fsdecode(found.stdout.strip()), f"{module}.pc"), folder)
    return [f"CPPFLAGS=-I{folder}", f"PKG_CONFIG_LIBDIR={folder}", "PKG_CONFIG_PATH=", "CXX=no"]


def install(root, suffix):
    """Leaves the files in root/prefix, which is not where they were installed."""
    source, first = root / "source", root / "first"
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    run(["make", "-C", BUILD, "-o", "Makefile", "distdir", f"distdir={source}"], env)
    arguments = [f"--prefix={first}", "--disable-daemon", "--disable-dependency-tracking"]
    arguments += [f"CC={CONFIGURED['CC']}", f"CFLAGS=-O0 {SANITIZERS}", f"MPICC=mpicc{suffix}"]
    run(["./configure", *arguments, *hide_other_libraries(root / "others")], env, cwd=source)
    run(["make", f"-j{os.cpu_count()}", "install"], env, cwd=source)
    shutil.copytree(first, root / "prefix", symlinks=True)
    for module in root.glob("prefix/lib/pkgconfig/*"):
        module.write_text(module.read_text().replace(str(first), str(root / "prefix")))
    run(["make", "uninstall"], env, cwd=source)
    assert [path for path in first.rglob("*") if not path.is_dir()] == []


def installed_for(suffix, tmp_path_factory, folder):
    """Installs once, however many processes run the tests."""
    shared = tmp_path_factory.getbasetemp()
    root = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / f"installed{suffix}"
    root.mkdir(exist_ok=True)
    with open(root / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "done").exists():
            assert not (root / "source").exists(), "the installation failed in an earlier test"
            install(root, suffix)
            (root / "done").touch()
    return Installed(root / "prefix", suffix, folder)


@pytest.fixture
def installed(tmp_path_factory, tmp_path):
    """For the default MPI, if there is one."""
    return installed_for("", tmp_path_factory, tmp_path)


@pytest.fixture
def installed_mpich(tmp_path_factory, tmp_path):
    if not shutil.which("mpicc.mpich") or not shutil.which("mpicc.openmpi"):
        pytest.skip("needs MPICH beside Open MPI")
    return installed_for(".mpich", tmp_path_factory, tmp_path)
